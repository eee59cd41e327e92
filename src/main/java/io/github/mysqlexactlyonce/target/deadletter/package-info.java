/** Which dead letters are still the last word on their keys, and applying those after a fix. */
@NullMarked
package io.github.mysqlexactlyonce.target.deadletter;

import org.jspecify.annotations.NullMarked;
