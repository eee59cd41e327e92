/** The operator that turns checkpoints into batches and has them applied. */
@NullMarked
package io.github.mysqlexactlyonce.sink.committer;

import org.jspecify.annotations.NullMarked;
