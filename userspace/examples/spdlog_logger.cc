// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * spdlog with an ID on every record, here sent to two sinks.
 *
 * A flag formatter would not do: each sink formats a record for itself, and so
 * would give it another ID. This sink stamps the record once, and hands it on
 * to the others. It holds a lock meanwhile, so they get their records in order.
 *
 *   c++ spdlog_logger.cc $(pkg-config --cflags --libs uuid7 spdlog)
 */
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <uuid7.h>

using spdlog::sinks::dist_sink_mt;

class uuid7_sink final : public dist_sink_mt
{
	void sink_it_(const spdlog::details::log_msg &record) override
	{
		char text[UUID7_SIZE_TEXT];
		uuid7_t id;

		if (int error = uuid7_next(&id))
			spdlog::throw_spdlog_ex(uuid7_strerror(error));
		uuid7_format(&id, UUID7_FORMAT_TEXT, text, sizeof(text));

		auto payload = fmt::format("{} {}", text, record.payload);
		auto stamped = record;

		stamped.payload = payload;
		dist_sink_mt::sink_it_(stamped);
	}
};

int main()
{
	auto sink = std::make_shared<uuid7_sink>();
	spdlog::logger log("shop", sink);

	sink->add_sink(std::make_shared<spdlog::sinks::stdout_sink_mt>());
	sink->add_sink(std::make_shared<spdlog::sinks::stderr_sink_mt>());
	log.set_pattern("%v level=%l");
	for (int order = 0; order < 5; order++)
		log.info("order={}", order);
}
