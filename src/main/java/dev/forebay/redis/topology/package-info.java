/** Which server has a queue, and whether it is fit to take jobs. */
@NullMarked
package dev.forebay.redis.topology;

import org.jspecify.annotations.NullMarked;
