/** Reads the values of a YAML file, and collects what is wrong with them. */
@NullMarked
package dev.forebay.config.yaml;

import org.jspecify.annotations.NullMarked;
