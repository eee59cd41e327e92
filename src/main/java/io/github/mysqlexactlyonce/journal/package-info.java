/** What a checkpoint's changes are stored as until, and for a while after, MySQL has them. */
@NullMarked
package io.github.mysqlexactlyonce.journal;

import org.jspecify.annotations.NullMarked;
