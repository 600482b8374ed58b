// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Times one line of spdlog that starts with an ID: ours, and Boost's. Both are
 * logged by the same statement, in spdlog's default pattern, to a file sink on
 * /dev/null. Boost is at its best: its generator is inlined, has no lock, and
 * is formatted with to_chars().
 *
 * The argument is the number of rounds. Each prints the ns that a line took with
 * our ID and with Boost's.
 */
#include <boost/uuid/time_generator_v7.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <uuid7.hpp>

/* The sides alternate often, so that a change in the CPU's speed hits both. */
static constexpr int LINES_A_SLICE = 2000;
static constexpr int SLICES_A_ROUND = 100;

template <>
struct fmt::formatter<boost::uuids::uuid> : fmt::formatter<fmt::string_view> {
	auto format(const boost::uuids::uuid &id, format_context &context) const
	{
		char text[36];

		boost::uuids::to_chars(id, text + 0);
		return formatter<string_view>::format({ text, sizeof(text) },
						      context);
	}
};

/* Returns the ns that one line took. */
template <typename Generator>
static double time_slice(spdlog::logger &log, Generator &next)
{
	using namespace std::chrono;
	const auto start = steady_clock::now();

	for (int order = 0; order < LINES_A_SLICE; order++)
		log.info("{} order {} placed", next(), order);
	return duration<double, std::nano>(steady_clock::now() - start).count() /
	       LINES_A_SLICE;
}

int main(int argc, char **argv)
{
	auto log = spdlog::basic_logger_mt("shop", "/dev/null");
	auto ours = [] { return uuid7::next(); };
	boost::uuids::time_generator_v7 theirs;

	/* The fallback's time must not be published as the module's. */
	uuid7::check(uuid7_init(UUID7_REQUIRE_DEVICE));
	time_slice(*log, ours);
	time_slice(*log, theirs);
	for (int rounds = argc > 1 ? std::stoi(argv[1]) : 1; rounds; rounds--) {
		double our_ns = 0, their_ns = 0;

		for (int slice = 0; slice < SLICES_A_ROUND; slice++) {
			our_ns += time_slice(*log, ours);
			their_ns += time_slice(*log, theirs);
		}
		fmt::print("{} {}\n", our_ns / SLICES_A_ROUND,
			   their_ns / SLICES_A_ROUND);
	}
}
