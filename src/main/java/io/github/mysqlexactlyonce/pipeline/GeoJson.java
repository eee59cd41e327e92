package io.github.mysqlexactlyonce.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.mysqlexactlyonce.journal.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Turns the MySQL source's GeoJSON back into what MySQL stores: an SRID, and well-known binary with the same axes. */
final class GeoJson {
    /** In the order of their codes in well-known binary, from 1. */
    private static final List<String> TYPES = List.of(
            "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection");

    private static final int POINT = 1;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;

    private GeoJson() {}

    /** Text that is no geometry is returned as it is, for MySQL to refuse as a bad row. */
    static byte[] toStored(byte[] text) {
        try {
            JsonNode geometry = Json.read(new String(text, UTF_8), JsonNode.class);
            // The six characters of "[0,0]," become at most 21 bytes.
            ByteBuffer out = ByteBuffer.allocate(4 * text.length).order(ByteOrder.LITTLE_ENDIAN);
            write(geometry, out.putInt(geometry.path("srid").asInt()));
            return Arrays.copyOf(out.array(), out.position());
        } catch (IOException | IllegalArgumentException | java.nio.BufferOverflowException notGeoJson) {
            return text;
        }
    }

    private static void write(JsonNode geometry, ByteBuffer out) {
        int type = TYPES.indexOf(geometry.required("type").asText()) + 1;
        write(type, geometry.required(type == COLLECTION ? "geometries" : "coordinates"), out);
    }

    private static void write(int type, JsonNode content, ByteBuffer out) {
        out.put((byte) 1).putInt(type);
        if (type <= POLYGON) {
            writeCoordinates(content, type - POINT, out);
            return;
        }
        out.putInt(content.size());
        for (JsonNode member : content) {
            if (type == COLLECTION) {
                write(member, out);
            } else {
                write(type - POLYGON, member, out);
            }
        }
    }

    private static void writeCoordinates(JsonNode coordinates, int depth, ByteBuffer out) {
        if (depth <= 0) {
            out.putDouble(coordinates.required(0).asDouble())
                    .putDouble(coordinates.required(1).asDouble());
        } else {
            out.putInt(coordinates.size());
            coordinates.forEach(inner -> writeCoordinates(inner, depth - 1, out));
        }
    }
}
