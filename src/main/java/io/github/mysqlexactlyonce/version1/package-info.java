/** Decoders of format version 1. They give the shape of version 2's JSON, and know none of the connector's classes. */
@NullMarked
package io.github.mysqlexactlyonce.version1;

import org.jspecify.annotations.NullMarked;
