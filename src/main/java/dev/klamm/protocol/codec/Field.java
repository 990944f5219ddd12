package dev.klamm.protocol.codec;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Narrows the versions in which {@link RecordCodec} puts a record's component on the wire. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Field {
    /** Where the tags of Klamm's own fields in Kafka's messages start, far above any that Kafka uses. */
    int FIRST_OWN_TAG = 10_000;

    int since() default 0;

    /** The last version that has the field. */
    int until() default Short.MAX_VALUE;

    /** Makes this a tagged field, which is left out while it has its absent value. Declare tags in rising order. */
    int tag() default -1;

    /** The value of a numeric field that is absent. Other types read as null if nullable, or else as empty. */
    long absent() default 0;
}
