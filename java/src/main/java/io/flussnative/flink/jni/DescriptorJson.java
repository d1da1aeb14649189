package io.flussnative.flink.jni;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonAutoDetect;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.PropertyAccessor;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.JsonSerializer;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.PropertyNamingStrategies;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.SerializerProvider;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.cfg.EnumFeature;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.module.SimpleModule;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.utils.json.DataTypeJsonSerde;

/**
 * Writes descriptors as the JSON that Rust reads: each field that is not null, in snake case. The
 * files in {@code native/tests/golden} hold both sides to it.
 */
@Internal
public final class DescriptorJson {
    private static final ObjectMapper MAPPER =
            new ObjectMapper()
                    .setVisibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
                    .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                    .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .setSerializationInclusion(JsonInclude.Include.NON_NULL)
                    .configure(EnumFeature.WRITE_ENUMS_TO_LOWERCASE, true)
                    .registerModule(
                            new SimpleModule()
                                    .addSerializer(DataField.class, new ColumnSerializer())
                                    .addSerializer(DataType.class, new TypeSerializer()));

    private DescriptorJson() {}

    public static byte[] of(Object descriptor) {
        try {
            return MAPPER.writeValueAsBytes(descriptor);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class ColumnSerializer extends JsonSerializer<DataField> {
        @Override
        public void serialize(DataField column, JsonGenerator json, SerializerProvider others)
                throws IOException {
            json.writeStartObject();
            json.writeStringField("name", column.getName());
            others.defaultSerializeField("type", column.getType(), json);
            json.writeEndObject();
        }
    }

    /** A type is written as Fluss itself stores it. */
    private static final class TypeSerializer extends JsonSerializer<DataType> {
        @Override
        public void serialize(DataType type, JsonGenerator json, SerializerProvider unused)
                throws IOException {
            DataTypeJsonSerde.INSTANCE.serialize(type, json);
        }
    }
}
