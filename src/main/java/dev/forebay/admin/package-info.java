/** The admin port: probes and metrics for anyone who can reach it, and the rest for those with the token. */
@NullMarked
package dev.forebay.admin;

import org.jspecify.annotations.NullMarked;
