/** What both ports share: routes, the readers of parameters and JSON fields, and the OpenAPI description. */
@NullMarked
package dev.forebay.http.api;

import org.jspecify.annotations.NullMarked;
