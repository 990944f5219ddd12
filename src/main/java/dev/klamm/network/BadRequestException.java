package dev.klamm.network;

/** A frame that can get no response, so its connection has to close. The message completes "closed, because ...". */
final class BadRequestException extends Exception {
    private static final long serialVersionUID = 1L;

    BadRequestException(String reason) {
        super(reason, null, false, false);
    }
}
