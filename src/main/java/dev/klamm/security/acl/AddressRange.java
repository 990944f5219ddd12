package dev.klamm.security.acl;

import io.netty.util.NetUtil;
import java.util.Arrays;
import java.util.Optional;

/** IP addresses in CIDR notation, such as {@code 10.0.0.0/8}. Bits after the prefix are ignored. Immutable. */
final class AddressRange {
    /** The IPv6 addresses that stand for IPv4 ones. A client that has one is seen with the IPv4 address. */
    private static final AddressRange IPV4_MAPPED =
            new AddressRange(new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0}, 96);

    private final byte[] network;
    private final int prefixBits;

    private AddressRange(byte[] network, int prefixBits) {
        this.network = network;
        this.prefixBits = prefixBits;
    }

    /** Whether an ACL's host is written as a range, valid or not. */
    static boolean isMeantBy(String host) {
        return host.contains("/");
    }

    /** Empty unless the text is a valid range. No name is looked up. */
    static Optional<AddressRange> parse(String text) {
        int slash = text.indexOf('/');
        if (slash < 0 || !text.substring(slash + 1).matches("[0-9]{1,3}")) {
            return Optional.empty();
        }
        byte[] network = NetUtil.createByteArrayFromIpAddressString(text.substring(0, slash));
        int prefixBits = Integer.parseInt(text.substring(slash + 1));
        return network == null || prefixBits > network.length * Byte.SIZE || IPV4_MAPPED.contains(network)
                ? Optional.empty()
                : Optional.of(new AddressRange(network, prefixBits));
    }

    /** An IPv4 range holds no IPv6 address, and the reverse. */
    boolean contains(byte[] address) {
        int wholeBytes = prefixBits / Byte.SIZE;
        int moreBits = prefixBits % Byte.SIZE;
        return address.length == network.length
                && Arrays.equals(address, 0, wholeBytes, network, 0, wholeBytes)
                && (moreBits == 0
                        || ((address[wholeBytes] ^ network[wholeBytes]) & 0xFF) >> (Byte.SIZE - moreBits) == 0);
    }
}
