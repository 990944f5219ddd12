package dev.klamm.metadata;

/** Where a broker can be reached on one listener. {@code securityProtocol} is Kafka's id: 0 is PLAINTEXT. */
public record Endpoint(String listener, String host, int port, short securityProtocol) {
    /** As {@code host:port}, with an IPv6 host in brackets. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
