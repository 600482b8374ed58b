/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A recipe for spdlog: a logger that puts an ID in front of each message, and
 * passes it to another logger, which may be synchronous or asynchronous. Copy
 * this file into your program, and write:
 *
 *   spdlog::set_default_logger(std::make_shared<uuid7_logger>(your_logger));
 *
 * The ID is made here because this code runs once for each record, on the thread
 * that logs it. The sinks and formatters of an asynchronous logger run later, on
 * a worker thread, so their IDs would give the order of writing and not that of
 * the events. A formatter would also make a different ID for each sink.
 */
#ifndef UUID7_LOGGER_HPP
#define UUID7_LOGGER_HPP

#include <spdlog/spdlog.h>

#include <uuid7.hpp>

class uuid7_logger final : public spdlog::logger
{
      public:
	/*
	 * Takes over the name, levels and sinks of @wrapped. Add all sinks before
	 * this call. Afterwards, log and change settings only through the new
	 * logger: it does the filtering, so the wrapped one lets everything pass.
	 */
	explicit uuid7_logger(const std::shared_ptr<spdlog::logger> &wrapped)
	    : spdlog::logger(*wrapped), inner(wrapped)
	{
		inner->set_level(spdlog::level::trace);
		inner->flush_on(spdlog::level::off);
		inner->disable_backtrace();
	}

	std::shared_ptr<spdlog::logger> clone(std::string new_name) override
	{
		auto copy = std::make_shared<uuid7_logger>(*this);

		copy->inner = inner->clone(new_name);
		copy->name_ = std::move(new_name);
		return copy;
	}

      private:
	void sink_it_(const spdlog::details::log_msg &record) override
	{
		spdlog::memory_buf_t message;
		uuid7::id id;

		/* If there is no ID, the record is still worth having. */
		if (int error = uuid7_next(&id)) {
			err_handler_(uuid7_strerror(error));
		} else {
			message.append(uuid7::text(id).view());
			message.push_back(' ');
		}
		message.append(record.payload);
		inner->log(record.time, record.source, record.level,
			   { message.data(), message.size() });
		if (should_flush_(record))
			flush_();
	}

	void flush_() override
	{
		inner->flush();
	}

	std::shared_ptr<spdlog::logger> inner;
};

#endif /* UUID7_LOGGER_HPP */
