/** {@code forebay tenants}, a client of the admin API. No option or parameter takes a secret, since anyone can read those. */
@NullMarked
package dev.forebay.app.cli.tenants;

import org.jspecify.annotations.NullMarked;
