// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Uses spdlog's features through the recipe's logger. loggers.py judges what it
 * writes to standard output, to copy.log and to threads.log.
 */
#include <thread>

#include <spdlog/async.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "uuid7_logger.hpp"

static void log_from_threads()
{
	uuid7_logger log(spdlog::basic_logger_mt<spdlog::async_factory>(
		"threads", "threads.log"));
	std::vector<std::thread> threads;

	log.set_pattern("%v");
	for (int thread = 0; thread < 4; thread++)
		threads.emplace_back([&log, thread] {
			for (int step = 0; step < 2000; step++)
				log.info("{} {}", thread, step);
		});
	for (auto &thread : threads)
		thread.join();
	spdlog::shutdown();
}

int main()
{
	log_from_threads();

	auto wrapped = std::make_shared<spdlog::logger>(
		"shop",
		spdlog::sinks_init_list{
			std::make_shared<spdlog::sinks::stdout_sink_mt>(),
			std::make_shared<spdlog::sinks::basic_file_sink_mt>(
				"copy.log") });

	wrapped->set_level(spdlog::level::warn);
	wrapped->flush_on(spdlog::level::critical);
	uuid7_logger log(wrapped);

	log.set_pattern("%v|%n|%l|%#");
	log.info("below the level that it took over");
	log.set_level(spdlog::level::debug);
	log.trace("below the new level");
	log.debug("{}", "{} stays text");
	log.log(spdlog::source_loc("shop.cc", 7, "main"), spdlog::level::warn,
		"with a source");
	log.clone("till")->info("from a clone");
	log.info("{:x>1000}", "long");
	log.critical("flushed");
	/* No destructor runs, so only flush_on() can have written copy.log. */
	std::_Exit(0);
}
