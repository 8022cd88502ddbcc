/** What both ports share: routes, problem replies, the readers of parameters and fields, and the OpenAPI document. */
@NullMarked
package dev.forebay.http.api;

import org.jspecify.annotations.NullMarked;
