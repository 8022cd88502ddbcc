package dev.forebay.redis.client;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSessionContext;

/**
 * TLS that knows every server by one name, whatever its address. Vert.x can do that for a single connection, but its
 * Redis client offers no way to ask for it.
 */
final class ServerNameEngine extends JdkSSLEngineOptions {
    private final String name;

    ServerNameEngine(String name) {
        this.name = name;
    }

    @Override
    public JdkSSLEngineOptions copy() {
        return new ServerNameEngine(name);
    }

    @Override
    public SslContextFactory sslContextFactory() {
        return new DefaultSslContextFactory(SslProvider.JDK, false) {
            @Override
            public SslContext create() throws SSLException {
                return named(super.create());
            }
        };
    }

    private SslContext named(SslContext context) {
        return new SslContext() {

            /** The host is replaced as well, since the JDK falls back on it when a certificate does not match the SNI. */
            @Override
            public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
                SSLEngine engine = context.newEngine(allocator, name, port);
                SSLParameters parameters = engine.getSSLParameters();
                parameters.setServerNames(List.of(new SNIHostName(name)));
                engine.setSSLParameters(parameters);
                return engine;
            }

            @Override
            public SSLEngine newEngine(ByteBufAllocator allocator) {
                return newEngine(allocator, name, -1);
            }

            @Override
            public boolean isClient() {
                return context.isClient();
            }

            @Override
            public List<String> cipherSuites() {
                return context.cipherSuites();
            }

            @Override
            @SuppressWarnings("deprecation") // The method is abstract, though its type is deprecated.
            public io.netty.handler.ssl.ApplicationProtocolNegotiator applicationProtocolNegotiator() {
                return context.applicationProtocolNegotiator();
            }

            @Override
            public SSLSessionContext sessionContext() {
                return context.sessionContext();
            }
        };
    }
}
