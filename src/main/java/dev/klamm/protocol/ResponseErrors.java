package dev.klamm.protocol;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.jspecify.annotations.Nullable;

/** Finds the first error code in any response, at any depth, so that no handler has to count its own errors. */
public final class ResponseErrors {
    private static final short NONE = 0;

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return Shape.of(type);
        }
    };

    private ResponseErrors() {}

    /** Zero if there is none. Produce, Fetch and ShareFetch responses are searched without reflection. */
    public static short firstIn(Object response) {
        if (response instanceof ProduceResponseData produce) {
            return firstInProduce(produce);
        }
        if (response instanceof FetchResponseData fetch) {
            return firstInFetch(fetch);
        }
        if (response instanceof ShareFetchResponseData fetch) {
            return firstInShareFetch(fetch);
        }
        try {
            return firstInStruct(response);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(response.getClass() + " is not a public message", e);
        }
    }

    private static short firstInProduce(ProduceResponseData response) {
        for (var topic : response.responses()) {
            for (var partition : topic.partitionResponses()) {
                if (partition.errorCode() != NONE) {
                    return partition.errorCode();
                }
            }
        }
        return NONE;
    }

    private static short firstInFetch(FetchResponseData response) {
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                if (partition.errorCode() != NONE) {
                    return partition.errorCode();
                }
            }
        }
        return response.errorCode();
    }

    private static short firstInShareFetch(ShareFetchResponseData response) {
        short code = response.errorCode();
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                code = code == NONE ? partition.errorCode() : code;
            }
        }
        return code;
    }

    private static short firstInStruct(Object struct) throws ReflectiveOperationException {
        Shape shape = SHAPES.get(struct.getClass());
        short code = shape.errorCode == null ? NONE : (Short) shape.errorCode.invoke(struct);
        for (Method list : shape.structLists) {
            if (list.invoke(struct) instanceof Iterable<?> children) {
                for (var each = children.iterator(); code == NONE && each.hasNext(); ) {
                    code = firstInStruct(each.next());
                }
            }
        }
        return code;
    }

    private record Shape(@Nullable Method errorCode, List<Method> structLists) {
        static Shape of(Class<?> type) {
            Method errorCode = null;
            var structLists = new ArrayList<Method>();
            for (Method getter : type.getDeclaredMethods()) {
                if (getter.getParameterCount() > 0) {
                    continue;
                }
                if (getter.getName().equals("errorCode")) {
                    errorCode = getter;
                } else if (listsStructs(getter, type.getNestHost())) {
                    structLists.add(getter);
                }
            }
            return new Shape(errorCode, structLists);
        }

        /** A message's structs, and the keyed collections of them, are classes nested in it. */
        private static boolean listsStructs(Method getter, Class<?> message) {
            Class<?> named = getter.getGenericReturnType() instanceof ParameterizedType list
                            && list.getActualTypeArguments()[0] instanceof Class<?> element
                    ? element
                    : getter.getReturnType();
            return Iterable.class.isAssignableFrom(getter.getReturnType()) && named.getNestHost() == message;
        }
    }
}
