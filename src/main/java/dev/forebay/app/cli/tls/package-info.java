/** Which certificates the commands trust. */
@NullMarked
package dev.forebay.app.cli.tls;

import org.jspecify.annotations.NullMarked;
