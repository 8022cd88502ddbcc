package dev.forebay.admin;

import dev.forebay.base.Resources;
import dev.forebay.base.Texts;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.MimeMapping;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/**
 * Serves the dashboard's files, which contain no data and so need no token. They are kept in memory, because Vert.x's
 * static handler unpacks a jar to disk, and the root may be read-only.
 */
final class DashboardRoutes {
    private static final List<String> ASSETS = Texts.words("""
            access.js audit.js
            api.js backlogs.js charts.js consumers.js dialogs.js dom.js format.js gateways.js icon.svg jobs.js
            letters.js lists.js main.js outbox.js presses.js pushes.js queues.js rows.js sources.js splits.js
            stores.js style.css summary.js tenants.js views.js history/changes.js history/filter.js
            history/list.js history/pace.js history/page.js history/way.js history/words.js""");

    /** Trusted Types with no policy make the browser refuse to turn any string into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    private DashboardRoutes() {}

    static void mount(Router router, Handler<RoutingContext> guard) {
        serve(router, guard, "/", "index.html");
        ASSETS.forEach(file -> serve(router, guard, "/dashboard/" + file, file));
    }

    private static void serve(Router router, Handler<RoutingContext> guard, String path, String file) {
        String text = Resources.text(DashboardRoutes.class, "dashboard/" + file);
        String type = MimeMapping.mimeTypeForFilename(file) + "; charset=utf-8";
        router.route(path)
                .method(HttpMethod.GET)
                .method(HttpMethod.HEAD)
                .handler(guard)
                .handler(route -> route.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, type)
                        .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
                        .putHeader("Content-Security-Policy", POLICY)
                        .putHeader("X-Content-Type-Options", "nosniff")
                        .putHeader("Referrer-Policy", "no-referrer")
                        .end(text));
    }
}
