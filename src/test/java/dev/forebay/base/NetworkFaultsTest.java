package dev.forebay.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkFaultsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            finishConnect(..) failed with error(-111): Connection refused: /127.0.0.1:1 | Connection refused: 127.0.0.1:1
            recvAddress(..) failed: Connection reset by peer | Connection reset by peer
            Connection refused: redis/10.0.0.1:6379 | Connection refused: redis/10.0.0.1:6379
            CONNECTION_CLOSED | the connection was closed
            """)
    void faultIsToldWithoutTheLibrarysJargon(String raw, String told) {
        assertThat(NetworkFaults.describe(new IOException(raw))).isEqualTo(told);
    }
}
