package io.github.mysqlexactlyonce.sink.writer;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeapShareTest {
    @Test
    void manyWritersTogetherKeepToAQuarterOfTheHeapAndGiveItBack() {
        int alone = new HeapShare().bytes();
        List<HeapShare> writers = Stream.generate(HeapShare::new).limit(200).collect(toList());

        writers.forEach(HeapShare::take);
        writers.forEach(HeapShare::take);
        long together = writers.stream().mapToLong(HeapShare::bytes).sum();
        writers.forEach(HeapShare::close);

        long heap = Runtime.getRuntime().maxMemory();
        assertThat(together).isBetween(heap / 5, heap / 4);
        assertThat(new HeapShare().bytes()).isEqualTo(alone);
    }
}
