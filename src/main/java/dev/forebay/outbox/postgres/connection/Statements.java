package dev.forebay.outbox.postgres.connection;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.PromiseInternal;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import io.vertx.sqlclient.Tuple;
import io.vertx.sqlclient.impl.PreparedStatementBase;
import io.vertx.sqlclient.internal.PreparedStatement;
import io.vertx.sqlclient.internal.SqlConnectionInternal;
import io.vertx.sqlclient.spi.connection.Connection;
import io.vertx.sqlclient.spi.protocol.PrepareStatementCommand;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs a statement in one round trip, and leaves nothing prepared on the server. The client would spend another on
 * asking for the types of its parameters and columns each time, so those are remembered here, for all of a pool's
 * connections.
 */
final class Statements {
    private final Map<String, PreparedStatement> descriptions = new HashMap<>();

    Future<RowSet<Row>> run(SqlConnection client, String sql, Tuple arguments) {
        ContextInternal context = requireNonNull(ContextInternal.current()).unwrap();
        Connection connection = ((SqlConnectionInternal) client).unwrap();
        return describe(context, connection, sql)
                // A statement without a name is parsed anew in the same message as its arguments.
                .compose(description -> PreparedStatementBase.create(connection, context, description, true)
                        .query()
                        .execute(arguments))
                // A newer gateway's migration may have changed its columns.
                .onFailure(cause -> descriptions.remove(sql));
    }

    private Future<PreparedStatement> describe(ContextInternal context, Connection connection, String sql) {
        PreparedStatement known = descriptions.get(sql);
        if (known != null) {
            return Future.succeededFuture(known);
        }
        PromiseInternal<PreparedStatement> described = context.promise();
        connection.schedule(new PrepareStatementCommand(sql, null, false), described);
        return described.future().onSuccess(description -> descriptions.put(sql, description));
    }
}
