// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Checks <uuid7.hpp>. cpp_header.py builds this with each compiler. It prints
 * each check that fails, and then which formatters it has tested.
 */
#include <dirent.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <iomanip>
#include <set>
#include <sstream>
#include <unordered_set>
#include <vector>

/* First alone, so that it must be complete; then again, to meet fmt. */
#include <uuid7.hpp>

#include <fmt/core.h>

#include <uuid7.hpp>

using namespace std::literals;

/* The example of RFC 9562, and its public ID under DIGITS. */
static constexpr auto UUID = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"sv;
static constexpr auto HEX = "017f22e279b07cc398c4dc0c0c07398f"sv;
static constexpr auto ULID = "01FWHE4YDGFK1SHH6W1G60EECF"sv;
static constexpr auto PUBLIC = "77e24cb1-d61b-4d40-ad98-150f80ad9e0d"sv;
static constexpr auto DIGITS = "000102030405060708090a0b0c0d0e0f"sv;

static int failures;
static size_t allocations;

/* operator new comes here too. */
extern "C" void *__libc_malloc(size_t size);
extern "C" void *malloc(size_t size) noexcept
{
	allocations++;
	return __libc_malloc(size);
}

static void expect(bool holds, int line, const char *condition)
{
	if (!holds) {
		std::printf("line %d: %s\n", line, condition);
		failures++;
	}
}

#define EXPECT(...) expect(__VA_ARGS__, __LINE__, #__VA_ARGS__)

/* The text of the call's exception, or "" unless it throws one with @code. */
template <typename Call> static std::string error_of(int code, Call call)
{
	try {
		call();
	} catch (const std::system_error &error) {
		if (error.code() == std::errc(code))
			return error.what();
	}
	return "";
}

static bool contains(std::string_view text, std::string_view part)
{
	return text.find(part) != text.npos;
}

static_assert(std::is_trivially_copyable_v<uuid7::id>);
static_assert(uuid7::id().bytes[15] == 0);
static_assert(!std::is_copy_constructible_v<uuid7::stream>);
static_assert(std::is_nothrow_move_constructible_v<uuid7::stream>);
static_assert(!fmt::is_formattable<uuid7::key>::value);
static_assert(!std::is_convertible_v<uuid7::key, uuid7_key>);

static void new_ids_rise_with_those_of_c()
{
	std::vector<uuid7::id> all{ uuid7::next() }, many(5000), none;
	uuid7::id plain[3], from_c;

	uuid7::fill(many);
	uuid7::fill(none);
	uuid7::check(uuid7_next(&from_c));
	uuid7::fill(plain);
	all.insert(all.end(), many.begin(), many.end());
	all.insert(all.end(), { from_c, plain[0], plain[1], plain[2] });
	uuid7::fill(plain, 1);
	all.insert(all.end(), { plain[0], uuid7::next() });

	EXPECT(std::adjacent_find(all.begin(), all.end(),
				  std::greater_equal<>()) == all.end());
	EXPECT(std::chrono::abs(uuid7::time_of(all[0]) -
				std::chrono::system_clock::now()) < 10min);
}

/* IDs that differ in one byte, on both sides of that byte's sign bit. */
static void comparisons_agree_with_memcmp()
{
	std::vector<uuid7::id> ids(1);

	for (int byte = 0; byte < 16; byte++)
		for (uint8_t value : { 0x01, 0x7f, 0x80, 0xff })
			ids.emplace_back().bytes[byte] = value;
	for (const auto &a : ids) {
		for (const auto &b : ids) {
			int order = std::memcmp(a.bytes, b.bytes, 16);

			EXPECT((a == b) == (order == 0));
			EXPECT((a != b) == (order != 0));
			EXPECT((a < b) == (order < 0));
			EXPECT((a > b) == (order > 0));
			EXPECT((a <= b) == (order <= 0));
			EXPECT((a >= b) == (order >= 0));
#if __cplusplus >= 202002L
			EXPECT(std::compare_three_way()(a, b) ==
			       std::compare_three_way()(order, 0));
#endif
		}
	}
}

static void every_byte_reaches_both_ends_of_the_hash()
{
	for (int byte = 0; byte < 16; byte++) {
		std::set<size_t> top, bottom;
		uuid7::id id = uuid7::parse(UUID);

		for (int value = 0; value < 256; value++) {
			id.bytes[byte] = value;
			size_t hash = std::hash<uuid7::id>()(id);

			top.insert(hash >> (8 * sizeof(hash) - 8));
			bottom.insert(hash & 0xff);
		}
		/* Random hashes would take 162 of the 256 values. */
		EXPECT(top.size() > 100 && bottom.size() > 100);
	}
	EXPECT(std::unordered_set<uuid7::id>{ uuid7::parse(UUID),
					      uuid7::parse(ULID) }
		       .size() == 1);
}

static void text_goes_both_ways()
{
	const uuid7::id id = uuid7::parse(UUID);

	EXPECT(id.bytes[0] == 0x01 && id.bytes[15] == 0x8f);
	EXPECT(uuid7::to_string(id) == UUID);
	EXPECT(uuid7::to_ulid(id) == ULID);
	EXPECT(uuid7::text(id, uuid7::form::hex).view() == HEX);
	EXPECT(uuid7::text(id, uuid7::form::ulid).c_str() == ULID);
	EXPECT(uuid7::parse(HEX) == id);
	EXPECT(uuid7::try_parse(ULID) == id);
	EXPECT(uuid7::parse(" {017F22E2-79B0-7CC3-98C4-DC0C0C07398F}\r\n") ==
	       id);
	EXPECT(uuid7::time_of(id).time_since_epoch() == 1645557742000ms);
	EXPECT(uuid7::time_of(
		       uuid7::parse("ffffffff-ffff-7fff-bfff-ffffffffffff"))
		       .time_since_epoch()
		       .count() == (1LL << 48) - 1);
}

static void errors_have_a_code_and_advice()
{
	EXPECT(!uuid7::try_parse({}));
	EXPECT(!uuid7::try_parse(UUID.substr(0, 35)));
	EXPECT(contains(error_of(EINVAL, [] { return uuid7::parse("shop"); }),
			"32 hex digits"));
	EXPECT(contains(error_of(ERANGE,
				 [] {
					 return uuid7::parse(
						 "81FWHE4YDGFK1SHH6W1G60EECF");
				 }),
			"0 to 7"));
	EXPECT(contains(
		error_of(ENOMSG,
			 [] { return uuid7::time_of(uuid7::parse(PUBLIC)); }),
		"version 7"));
	EXPECT(contains(error_of(EINVAL,
				 [] { return uuid7::stream(1U << 31); }),
			"flags"));
}

/* A stream's buffer that lies in the object, and so never grows. */
struct fixed_buffer : std::streambuf {
	char characters[100] = {};

	fixed_buffer()
	{
		setp(characters, characters + sizeof(characters) - 1);
	}
};

static void formatting_allocates_nothing()
{
	const uuid7::id id = uuid7::parse(UUID);
	const std::string expected = fmt::format("{0}|**{0}", UUID);
	char by_fmt[100] = {};
	fixed_buffer by_stream;
	std::ostream out(&by_stream);
	const size_t before = allocations;

	out << id << '|' << std::setfill('*') << std::setw(38) << id;
	fmt::format_to(+by_fmt, "{0}|{0:*>38}", id);
	EXPECT(by_stream.characters == expected);
	EXPECT(by_fmt == expected);
	EXPECT(uuid7::text(id, uuid7::form::ulid).view() == ULID);
	EXPECT(allocations == before);
#ifdef __cpp_lib_format
	char by_std[100] = {};

	std::format_to(+by_std, "{0}|{0:*>38}", id);
	EXPECT(by_std == expected);
	EXPECT(allocations == before);
#endif

	/* This shows that the count would have noticed. */
	EXPECT(uuid7::to_string(id) == UUID);
	EXPECT(allocations == before + 1);
}

/* The process's mapped pages and open descriptors. */
static std::pair<long, int> resources()
{
	std::pair<long, int> used;
	FILE *memory = std::fopen("/proc/self/statm", "r");
	DIR *descriptors = opendir("/proc/self/fd");

	EXPECT(std::fscanf(memory, "%ld", &used.first) == 1);
	while (readdir(descriptors))
		used.second++;
	std::fclose(memory);
	closedir(descriptors);
	return used;
}

static void use_streams()
{
	uuid7::stream first, second(UUID7_STREAM_NO_URING);
	uuid7::id last = first.next();
	unsigned int transport = 0;

	second = std::move(first);
	for (int i = 0; i < 1000; i++) {
		uuid7::id id = second.next();

		EXPECT(last < id);
		last = id;
	}
	uuid7::check(uuid7_stream_transport(second.get(), &transport, nullptr));
	EXPECT(transport != 0);
}

static void a_stream_closes_itself()
{
	use_streams();
	const auto before = resources();

	for (int i = 0; i < 100; i++)
		use_streams();
	EXPECT(resources() == before);
}

static void a_key_encrypts_and_decrypts()
{
	const auto key =
		uuid7::key::parse(" 000102030405060708090A0B0C0D0E0F\r\n");
	const uuid7::key raw(uuid7_key{
		{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 } });
	const uuid7::id id = uuid7::parse(UUID), shown = uuid7::parse(PUBLIC);

	EXPECT(key.encrypt(id) == shown);
	EXPECT(raw.decrypt(shown) == id);
	EXPECT(contains(error_of(ENOMSG, [&] { return key.encrypt(shown); }),
			"version 7"));
	EXPECT(contains(error_of(EBADMSG, [&] { return key.decrypt(id); }),
			"version 4"));
	EXPECT(contains(
		error_of(EKEYREJECTED,
			 [&] { return uuid7::key(uuid7_key{}).encrypt(id); }),
		"equal"));
}

static void a_key_is_never_shown()
{
	const std::string error = error_of(EKEYREJECTED, [] {
		return uuid7::key::parse(DIGITS.substr(0, 31));
	});
	alignas(uuid7::key) unsigned char memory[sizeof(uuid7::key)];
	auto *key = new (memory) uuid7::key(uuid7::key::parse(DIGITS));
	const volatile unsigned char *left = memory;
	std::ostringstream printed;

	EXPECT(!error.empty() && !contains(error, "0102"));
	printed << *key;
	EXPECT(printed.str() == "uuid7::key(hidden)");
	EXPECT(left[15] == 15);
	key->~key();
	for (size_t i = 0; i < sizeof(memory); i++)
		EXPECT(left[i] == 0);
}

int main()
{
	new_ids_rise_with_those_of_c();
	comparisons_agree_with_memcmp();
	every_byte_reaches_both_ends_of_the_hash();
	text_goes_both_ways();
	errors_have_a_code_and_advice();
	formatting_allocates_nothing();
	a_stream_closes_itself();
	a_key_encrypts_and_decrypts();
	a_key_is_never_shown();
	std::puts("fmt");
#ifdef __cpp_lib_format
	std::puts("std::format");
#endif
	return failures != 0;
}
