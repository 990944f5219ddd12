package dev.klamm.dashboard.client;

import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;

import dev.klamm.http.HttpError;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Turns a Kafka error code into an {@link HttpError}. */
public final class KafkaErrors {
    private KafkaErrors() {}

    public static void check(short code) {
        check(code, null);
    }

    public static void check(short code, @Nullable String message) {
        if (code != Errors.NONE.code()) {
            throw refusal(Errors.forCode(code), message);
        }
    }

    /** As {@link #check}, but returns false for a topic or partition that does not exist. */
    public static boolean checkUnlessGone(short code, @Nullable String message) {
        if (code == Errors.UNKNOWN_TOPIC_OR_PARTITION.code()) {
            return false;
        }
        check(code, message);
        return true;
    }

    public static String describe(Errors error, @Nullable String message) {
        return message == null || message.isBlank() ? error.message() : message;
    }

    public static HttpError refusal(Errors error, @Nullable String message) {
        String cause = describe(error, message);
        return switch (error) {
            case UNKNOWN_TOPIC_OR_PARTITION, GROUP_ID_NOT_FOUND, LOG_DIR_NOT_FOUND ->
                HttpError.notFound(cause, "Check the name.");
            case TOPIC_ALREADY_EXISTS -> HttpError.Kind.CONFLICT.because(cause, "Choose another name.");
            case NON_EMPTY_GROUP, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS -> groupHasMembers();
            case REASSIGNMENT_IN_PROGRESS -> HttpError.Kind.CONFLICT.because(cause, "Wait for the move, or cancel it.");
            case SECURITY_DISABLED ->
                HttpError.Kind.CONFLICT.because(cause, "Until then, every client may do everything.");
            case CLUSTER_AUTHORIZATION_FAILED, TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED ->
                HttpError.Kind.INTERNAL.because(
                        "The ACLs refuse this to the broker itself, for which the dashboard acts.",
                        "Add the brokers' principal to super.users.");
            case TOPIC_DELETION_DISABLED -> HttpError.Kind.CONFLICT.because(cause, "Set delete.topic.enable=true.");
            case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE ->
                HttpError.Kind.TOO_LARGE.because(cause, "Send less, or raise the topic's max.message.bytes.");
            case REQUEST_TIMED_OUT, NOT_ENOUGH_REPLICAS_AFTER_APPEND ->
                HttpError.Kind.UNAVAILABLE.because(cause, "The change may have been made: look before you try again.");
            case UNKNOWN_SERVER_ERROR -> HttpError.Kind.INTERNAL.because(cause, "The brokers' logs have the details.");
            default ->
                error.exception() instanceof RetriableException
                        ? HttpError.unavailable(cause)
                        : HttpError.badRequest(cause, "Correct the request and send it again.");
        };
    }

    public static HttpError groupHasMembers() {
        return HttpError.Kind.CONFLICT.because("The group has running members.", "Stop its consumers first.");
    }
}
