/** Periodic upkeep of both stores. Any number of gateways may do each task at once. */
@NullMarked
package dev.forebay.maintenance;

import org.jspecify.annotations.NullMarked;
