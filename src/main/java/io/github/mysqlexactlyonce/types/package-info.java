/** Which of Flink's and MySQL's types go together, with the encoders, decoders and checks of both directions. */
@NullMarked
package io.github.mysqlexactlyonce.types;

import org.jspecify.annotations.NullMarked;
