package org.apache.fluss.flink.adapter;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Flink 2 makes serializers from a {@link SerializerConfig} alone. */
@Internal
public abstract class TypeInformationAdapter<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1L;

    /** Gives the serializer of a type inside this one. */
    public interface TypeSerializerCreator {
        TypeSerializer<?> createSerializer(TypeInformation<?> inner);
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig settings) {
        TypeSerializerCreator ofInnerTypes = inner -> inner.createSerializer(settings);
        return createSerializer(ofInnerTypes);
    }

    protected abstract TypeSerializer<T> createSerializer(TypeSerializerCreator ofInnerTypes);
}
