/** The settings of Redis and Postgres, and the URLs that name them. */
@NullMarked
package dev.forebay.config.store;

import org.jspecify.annotations.NullMarked;
