/** The statements that apply changes. */
@NullMarked
package io.github.mysqlexactlyonce.target.write;

import org.jspecify.annotations.NullMarked;
