package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.store.PostgresConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://app:pw@db.example.com/jobs                                             | app        | pw   | jobs | PREFER
            postgresql://app:pw@ep-a-1.example.com/jobs?sslmode=require&channel_binding=require | app      | pw   | jobs | REQUIRE
            postgres://app.ref:pw@pool.example.com:6543/jobs?pgbouncer=true&connection_limit=1 | app.ref   | pw   | jobs | PREFER
            postgres://app@server:p+w@db.example.com/jobs?ssl=true&connect_timeout=10          | app@server | p+w  | jobs | REQUIRE
            postgresql://db.example.com:5432/jobs?user=app&password=p%26w&sslmode=Verify-Full  | app        | p&w  | jobs | VERIFY_FULL
            postgresql://app:pw@db.example.com?sslrootcert=system                              | app        | pw   | app  | VERIFY_FULL
            postgresql://app:pw@db.example.com/jobs?sslmode=require&sslrootcert=system         | app        | pw   | jobs | VERIFY_FULL
            postgres://app:pw@db.example.com/jobs?sslmode=require&workaround=supabase-pooler.vercel | app  | pw   | jobs | REQUIRE
            postgres://app:pw@db.example.com/jobs?sslmode=verify-full&sslnegotiation=direct    | app        | pw   | jobs | VERIFY_FULL
            postgresql+asyncpg://app:pw@db.example.com/jobs?prepared_statement_cache_size=0    | app        | pw   | jobs | PREFER
            postgresql://app:pw@db.example.com/jobs?serverVersion=16&charset=utf8              | app        | pw   | jobs | PREFER
            postgresql:///?host=db.example.com&dbname=jobs&user=app&password=pw                | app        | pw   | jobs | PREFER
            """)
    void readsTheUrlsThatConsolesHandOut(
            String url, String user, String password, String database, PostgresConfig.SslMode mode) {
        PostgresConfig postgres = read(url);

        assertThat(List.of(postgres.user(), postgres.password().value(), postgres.database(), postgres.sslMode()))
                .containsExactly(user, password, database, mode);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sslmode=on                        | sslmode one of disable, allow, prefer, require, verify-ca, verify-full
            hunter2=x                         | cannot honour
            sslrootcert=absent.pem            | needs the file absent.pem
            sslcert=client.pem                | both sslcert and sslkey
            sslrootcert=system&sslmode=prefer | certificates unused
            sslrootcert=system&sslmode=no-verify  | certificates unused
            sslmode=disable&sslnegotiation=direct | contradicts
            sslmode=no-verify&sslaccept=strict    | contradicts
            sslmode=require&sslMode=disable       | two spellings
            ssl=hunter2                       | ssl one of true
            sslnegotiation=hunter2            | sslnegotiation one of postgres, direct
            gssencmode=require                | gssencmode one of disable, prefer
            ssl_min_protocol_version=TLSv1.3  | ssl_min_protocol_version one of
            sslcrl=revoked.pem                | cannot honour
            sslpassword=hunter2               | cannot honour
            require_auth=scram-sha-256        | cannot honour
            Host=other                        | cannot honour
            host=/var/run/postgresql          | must look like
            host=a,b,c&port=1,2               | must look like
            port=hunter2                      | must look like
            """)
    void namesWhatIsWrongWithAParameter(String query, String flaw) {
        assertThatThrownBy(() -> read("postgres://app:hunter2@db/jobs?" + query))
                .hasMessageContaining("postgres.url")
                .hasMessageContaining(flaw)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sslmode=no-verify                              | REQUIRE
            ssl=no-verify                                  | REQUIRE
            ssl=require                                    | REQUIRE
            ssl=verify-full                                | VERIFY_FULL
            ssl                                            | REQUIRE
            ssl=false                                      | PREFER
            requiressl=1                                   | REQUIRE
            sslMode=verify-ca                              | VERIFY_CA
            sslnegotiation=direct                          | REQUIRE
            sslnegotiation=direct&sslmode=prefer           | REQUIRE
            sslnegotiation=postgres                        | PREFER
            sslmode=require&sslaccept=strict               | VERIFY_FULL
            sslmode=require&sslaccept=accept_invalid_certs | REQUIRE
            sslmode=require&gssencmode=disable&sslsni=1    | REQUIRE
            target_session_attrs=read-only                 | PREFER
            target_session_attrs=whatever                  | PREFER
            """)
    void givesNoLessProtectionThanAnotherClientWould(String query, PostgresConfig.SslMode mode) {
        assertThat(read("postgres://app:pw@db/jobs?" + query).sslMode()).isEqualTo(mode);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://app:p,w@a:1,b,[::1]:3,[fe80::2]/jobs | a:1,b:5432,[::1]:3,[fe80::2]:5432
            postgres://app@/jobs?host=a,b&port=1,2          | a:1,b:2
            postgres://app@/jobs?host=a,b&port=1            | a:1,b:1
            postgres://app@/jobs?host=a:1&host=b:2          | a:1,b:2
            postgres://app@a:7/jobs?host=b                  | b:7
            """)
    void readsSeveralHosts(String url, String addresses) {
        assertThat(read(url).url().address()).isEqualTo(addresses);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a,", ",a", "a,b:0", "a:1,b:65536", "a,::1"})
    void refusesABrokenListOfHosts(String hosts) {
        assertThatThrownBy(() -> read("postgres://app:hunter2@" + hosts + "/jobs"))
                .hasMessageContaining("must look like")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void passwordInAParameterNeverPrints() {
        assertThat(read("postgres://db/jobs?password=hunter2").toString()).doesNotContain("hunter2");
    }

    private static PostgresConfig read(String url) {
        return Configs.load("queues: { q: {} }\npostgres: { url: \"${URL}\" }", Map.of("URL", url))
                .postgres();
    }
}
