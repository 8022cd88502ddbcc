/** The connections of the public port: their limits and deadlines, their clients, and the reading of bodies. */
@NullMarked
package dev.forebay.http.server;

import org.jspecify.annotations.NullMarked;
