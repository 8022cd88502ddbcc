/**
 * Reads a request's bytes as fields: JSON, forms and multipart, in their declared charset.
 */
@NullMarked
package dev.forebay.body;

import org.jspecify.annotations.NullMarked;
