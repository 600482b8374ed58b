// SPDX-License-Identifier: GPL-2.0-only OR MIT

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import org.slf4j.MDC;

/**
 * A recipe for logback: gives each event one ID, which a pattern prints with {@code %X{uuid7}}.
 * Copy this file and Uuid7.java into your program. Make it the first filter of every appender that
 * a logger refers to: of an AsyncAppender, for example, and not of the appender behind that.
 *
 * <p>Those filters run on the thread that logs. A converter would run on an AsyncAppender's worker
 * thread, too late to give the order of events, and would make a different ID for each appender.
 */
public final class Uuid7Filter extends Filter<ILoggingEvent> {
    private static final String KEY = "uuid7";

    @Override
    public FilterReply decide(ILoggingEvent event) {
        try (MDC.MDCCloseable entry = MDC.putCloseable(KEY, Uuid7.next().toString())) {
            // An event copies the thread's MDC when it is first asked for it, and keeps that
            // copy. So the first appender's ID stays, and later appenders cannot replace it.
            event.getMDCPropertyMap();
        } catch (IllegalStateException error) {
            // If there is no ID, the event is still worth having.
            addError("No ID for a log event", error);
        }
        return FilterReply.NEUTRAL;
    }
}
