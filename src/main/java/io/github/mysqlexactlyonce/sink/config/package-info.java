/** What a sink is told by its options and its job, checked. */
@NullMarked
package io.github.mysqlexactlyonce.sink.config;

import org.jspecify.annotations.NullMarked;
