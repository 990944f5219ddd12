package dev.klamm.security.acl;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms that are taken and refused are those of a Kafka 4.4.0 broker. */
class AddressRangeTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            10.0.0.0/8,     10.0.0.0,             11.0.0.0
            10.0.0.7/8,     10.255.255.255,       9.255.255.255
            010.0.0.0/08,   10.0.0.1,             8.0.0.1
            10.0.0.128/25,  10.0.0.255,           10.0.0.127
            10.0.0.7/32,    10.0.0.7,             10.0.0.6
            0.0.0.0/0,      255.255.255.255,      ::1
            ::/0,           ::1,                  10.0.0.1
            2001:db8::/33,  2001:db8:7fff::1,     2001:db8:8000::
            [::1]/128,      0:0:0:0:0:0:0:1,      ::2
            fe80::%1/64,    fe80:0:0:0:0:0:0:1%2, fe81::1
            """)
    void holdsExactlyItsAddresses(String text, String inside, String outside) {
        AddressRange range = AddressRange.parse(text).orElseThrow();
        assertThat(range.contains(NetUtil.createByteArrayFromIpAddressString(inside)))
                .isTrue();
        assertThat(range.contains(NetUtil.createByteArrayFromIpAddressString(outside)))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "10.0.0.0/33",
                "10.0.0.0/",
                "/8",
                "10.0/8",
                " 10.0.0.0/8",
                "10.0.0.0/255.0.0.0",
                "a/b",
                "2001:db8::1/129",
                "::ffff:10.0.0.0/104"
            })
    void isRefused(String text) {
        assertThat(AddressRange.parse(text)).isEmpty();
    }
}
