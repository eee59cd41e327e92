package io.github.mysqlexactlyonce.benchmark;

import java.util.List;

/** An SVG with a bar for each race, as long as our speed is a multiple of the peer's. */
final class Chart {
    private static final int WIDTH = 720;
    private static final int LEFT = 160;
    private static final int LONGEST_BAR = 500;
    private static final int TOP = 56;
    private static final int LINE = 22;

    private Chart() {}

    static String of(List<Result.Comparison> races) {
        double unit = LONGEST_BAR
                / Math.max(
                        2,
                        races.stream()
                                .mapToDouble(Result.Comparison::ratio)
                                .max()
                                .orElse(0));
        int bottom = TOP + LINE * races.size();
        var svg = new StringBuilder(String.format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n"
                        + "<rect width='100%%' height='100%%' fill='white'/>\n"
                        + "<text x='12' y='24' font-size='15' font-weight='bold'>"
                        + "Speed, as a multiple of flink-connector-jdbc at the best settings tried</text>\n",
                WIDTH, bottom + 12));
        int y = TOP;
        for (Result.Comparison race : races) {
            double length = race.ratio() * unit;
            svg.append(String.format(
                            "<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 13, race.ours.label))
                    .append(String.format(
                            "<rect x='%d' y='%d' width='%.0f' height='16' fill='#4a90c9'/>", LEFT, y, length))
                    .append(String.format(
                            "<text x='%.0f' y='%d'>%.1fx</text>\n",
                            LEFT + Math.max(length, unit) + 6, y + 13, race.ratio()));
            y += LINE;
        }
        double peer = LEFT + unit;
        return svg.append(String.format(
                        "<path d='M%.0f %d V%d' stroke='black' stroke-dasharray='3'/>", peer, TOP - 6, bottom))
                .append(String.format(
                        "<text x='%.0f' y='%d' text-anchor='middle'>jdbc</text>\n</svg>\n", peer, TOP - 10))
                .toString();
    }
}
