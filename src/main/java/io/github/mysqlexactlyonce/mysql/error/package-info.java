/** What MySQL's errors mean, and trying again after those that pass. No other package knows an error's number. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.error;

import org.jspecify.annotations.NullMarked;
