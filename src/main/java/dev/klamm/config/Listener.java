package dev.klamm.config;

import org.apache.kafka.common.security.auth.SecurityProtocol;

/**
 * A named address of a broker.
 *
 * @param name in capitals
 * @param host with no brackets around an IPv6 address; empty for every interface, but never once advertised
 * @param port 0 for whichever port the listener of this name gets when it binds
 */
public record Listener(String name, String host, int port, SecurityProtocol protocol) {
    public Listener withPort(int boundPort) {
        return new Listener(name, host, boundPort, protocol);
    }

    public boolean hasTls() {
        return protocol == SecurityProtocol.SSL || protocol == SecurityProtocol.SASL_SSL;
    }

    public boolean hasSasl() {
        return protocol == SecurityProtocol.SASL_PLAINTEXT || protocol == SecurityProtocol.SASL_SSL;
    }

    /** Whether the host stands for every interface, so that nobody can connect to it by that name. */
    public boolean isWildcard() {
        return host.isEmpty() || host.equals("0.0.0.0") || host.matches("[0:]*:[0:]*");
    }

    /** As in a configuration: {@code NAME://host:port}. */
    @Override
    public String toString() {
        return name + "://" + new HostAndPort(host, port);
    }
}
