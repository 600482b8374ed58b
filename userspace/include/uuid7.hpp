/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libuuid7 for C++17 and later: a value type for IDs, and calls that report
 * errors as std::system_error. Build with "pkg-config --cflags --libs uuid7".
 *
 * Everything here is an inline wrapper around <uuid7.h>, whose promises about
 * order, threads and forks hold unchanged. Only to_string(), to_ulid() and the
 * throwing of an error use operator new.
 *
 * To format IDs with fmt or spdlog, include this header after theirs.
 */
#ifndef UUID7_HPP
#define UUID7_HPP

#include <endian.h>

#include <chrono>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

#if __cplusplus >= 202002L
#include <compare>
#include <version>
#endif
#ifdef __cpp_lib_format
#include <format>
#endif

#include <uuid7.h>

namespace uuid7
{

/*
 * A UUID or a ULID; all zeros by default. It is a uuid7_t, so its address can be
 * passed to any call of <uuid7.h>.
 */
struct id : uuid7_t {
	constexpr id() noexcept : uuid7_t{}
	{
	}

	constexpr id(const uuid7_t &raw) noexcept : uuid7_t(raw)
	{
	}
};

/* fill() passes an array of IDs to the C library as an array of uuid7_t. */
static_assert(sizeof(id) == sizeof(uuid7_t) && std::is_standard_layout_v<id>);

namespace detail
{

/* The ID as two numbers, which compare as its bytes do but without a call. */
inline std::pair<uint64_t, uint64_t> halves(const id &value) noexcept
{
	uint64_t high, low;

	std::memcpy(&high, value.bytes, sizeof(high));
	std::memcpy(&low, value.bytes + sizeof(high), sizeof(low));
	return { be64toh(high), be64toh(low) };
}

[[noreturn, gnu::cold]] inline void fail(int result, const char *why)
{
	throw std::system_error(-result, std::generic_category(), why);
}

/* Prints an ID as @Base prints a string, so that width and fill apply. */
template <typename Base> struct formatter;

} // namespace detail

/* IDs compare in the order in which they were made, as their text does. */

inline bool operator==(const id &a, const id &b) noexcept
{
	return std::memcmp(a.bytes, b.bytes, sizeof(a.bytes)) == 0;
}

inline bool operator!=(const id &a, const id &b) noexcept
{
	return !(a == b);
}

inline bool operator<(const id &a, const id &b) noexcept
{
	return detail::halves(a) < detail::halves(b);
}

inline bool operator>(const id &a, const id &b) noexcept
{
	return b < a;
}

inline bool operator<=(const id &a, const id &b) noexcept
{
	return !(b < a);
}

inline bool operator>=(const id &a, const id &b) noexcept
{
	return !(a < b);
}

#ifdef __cpp_lib_three_way_comparison
inline std::strong_ordering operator<=>(const id &a, const id &b) noexcept
{
	return detail::halves(a) <=> detail::halves(b);
}
#endif

/*
 * Throws if @result, from a call of <uuid7.h>, is an error. The exception's code
 * is the errno, and its text says what to do about it.
 */
inline void check(int result)
{
	if (result < 0)
		detail::fail(result, uuid7_strerror(result));
}

/* Returns a new ID, in host order. Any thread may call this. */
[[nodiscard]] inline id next()
{
	uuid7_t made;

	check(uuid7_next(&made));
	return made;
}

/* Stores rising IDs, in host order. After an exception, use none of them. */
inline void fill(id *ids, size_t count)
{
	check(uuid7_fill(ids, count));
}

/* Fills a whole array, std::array, std::vector or std::span of IDs. */
template <typename Range> void fill(Range &&ids)
{
	uuid7::fill(std::data(ids), std::size(ids));
}

/* Reads a UUID of any version or a ULID, in any spelling of uuid7_parse(). */
[[nodiscard]] inline id parse(std::string_view input)
{
	uuid7_t parsed;

	check(uuid7_parse(input.data(), input.size(), &parsed));
	return parsed;
}

/* As parse(), but gives no value in place of throwing. */
[[nodiscard]] inline std::optional<id>
try_parse(std::string_view input) noexcept
{
	uuid7_t parsed;

	if (uuid7_parse(input.data(), input.size(), &parsed))
		return std::nullopt;
	return id(parsed);
}

/* In milliseconds, because the clock's own unit overflows in the year 2262. */
using time_point = std::chrono::time_point<std::chrono::system_clock,
					   std::chrono::milliseconds>;

/* Returns the time in a version 7 UUID, and throws for any other ID. */
[[nodiscard]] inline time_point time_of(const id &value)
{
	uint64_t unix_ms;

	check(uuid7_time(&value, 0, &unix_ms));
	return time_point(std::chrono::milliseconds(unix_ms));
}

/* The ways to write an ID: 8-4-4-4-12 digits, 32 digits, or 26 characters. */
enum class form {
	uuid = UUID7_FORMAT_TEXT,
	hex = UUID7_FORMAT_HEX,
	ulid = UUID7_FORMAT_ULID,
};

/* An ID as text. The object holds the characters, so nothing is allocated. */
class text
{
      public:
	explicit text(const id &value, form as = form::uuid)
	    : length(length_of(as))
	{
		check(uuid7_format(&value, static_cast<unsigned int>(as),
				   characters, sizeof(characters)));
	}

	/* The results are valid for as long as this object is. */

	const char *c_str() const noexcept
	{
		return characters;
	}

	std::string_view view() const noexcept
	{
		return { characters, length };
	}

      private:
	/* Each UUID7_SIZE_* counts the NUL. */
	static constexpr size_t length_of(form as) noexcept
	{
		switch (as) {
		case form::hex:
			return UUID7_SIZE_HEX - 1;
		case form::ulid:
			return UUID7_SIZE_ULID - 1;
		default:
			return UUID7_SIZE_TEXT - 1;
		}
	}

	char characters[UUID7_SIZE_TEXT];
	size_t length;
};

[[nodiscard]] inline std::string to_string(const id &value)
{
	return std::string(text(value).view());
}

[[nodiscard]] inline std::string to_ulid(const id &value)
{
	return std::string(text(value, form::ulid).view());
}

inline std::ostream &operator<<(std::ostream &out, const id &value)
{
	return out << text(value).view();
}

template <typename Base> struct detail::formatter : Base {
	template <typename Context>
	auto format(const id &value, Context &context) const
	{
		return Base::format(text(value).view(), context);
	}
};

/*
 * A source of IDs that rise among themselves, but are NOT in host order, so it
 * does not suit a logger. One thread at a time may use it. It can be moved but
 * not copied, and the destructor closes it. See struct uuid7_stream.
 */
class stream
{
      public:
	/* @flags is 0, UUID7_STREAM_SQPOLL or UUID7_STREAM_NO_URING. */
	explicit stream(unsigned int flags = 0)
	{
		uuid7_stream *opened;

		check(uuid7_stream_open(&opened, flags));
		handle.reset(opened);
	}

	/* Do not call this on a stream that has been moved from. */
	[[nodiscard]] id next()
	{
		uuid7_t made;

		check(uuid7_stream_next(handle.get(), &made));
		return made;
	}

	/* For uuid7_stream_transport(). This object still owns the stream. */
	uuid7_stream *get() const noexcept
	{
		return handle.get();
	}

      private:
	struct closer {
		void operator()(uuid7_stream *opened) const noexcept
		{
			uuid7_stream_close(opened);
		}
	};

	std::unique_ptr<uuid7_stream, closer> handle;
};

/*
 * A secret that turns version 7 UUIDs into public IDs and back. A public ID is a
 * version 4 UUID, and shows neither time nor order. Any number of threads may
 * share a key. No call gives its bytes back, and the destructor wipes them.
 */
class key
{
      public:
	explicit key(const uuid7_key &raw) noexcept : secret(raw)
	{
	}

	key(const key &) = default;
	key &operator=(const key &) = default;

	~key()
	{
		explicit_bzero(&secret, sizeof(secret));
	}

	/* Reads the 32 hex digits of a key file. An error never quotes them. */
	[[nodiscard]] static key parse(std::string_view digits)
	{
		key parsed(uuid7_key{});
		const char *why;

		if (int error = uuid7_key_parse(digits.data(), digits.size(),
						&parsed.secret, &why))
			detail::fail(error, why);
		return parsed;
	}

	/* Returns the public ID of a version 7 UUID, and throws for any other. */
	[[nodiscard]] id encrypt(const id &value) const
	{
		uuid7_t public_id;

		check(uuid7_encrypt(&secret, &value, &public_id));
		return public_id;
	}

	/*
	 * Undoes encrypt(), and throws unless @public_id is a version 4 UUID. A
	 * forged public ID is no error: it gives an ID that is in no table.
	 */
	[[nodiscard]] id decrypt(const id &public_id) const
	{
		uuid7_t value;

		check(uuid7_decrypt(&secret, &public_id, &value));
		return value;
	}

      private:
	uuid7_key secret;
};

/* Without this, a test framework such as GoogleTest would print a key's bytes. */
inline std::ostream &operator<<(std::ostream &out, const key &)
{
	return out << "uuid7::key(hidden)";
}

} // namespace uuid7

/*
 * Mixes both halves into every bit, because other generators' IDs may differ in
 * only a few, and some hash tables use only the top or the bottom of a hash.
 */
template <> struct std::hash<uuid7::id> {
	size_t operator()(const uuid7::id &value) const noexcept
	{
		constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
		auto [high, low] = uuid7::detail::halves(value);
		uint64_t mixed = (high * golden_ratio) ^ low;

		mixed = (mixed ^ mixed >> 32) * golden_ratio;
		return static_cast<size_t>(mixed ^ mixed >> 32);
	}
};

#ifdef __cpp_lib_format
template <>
struct std::formatter<uuid7::id>
    : uuid7::detail::formatter<std::formatter<std::string_view>> {
};
#endif

#endif /* UUID7_HPP */

/*
 * This header never chooses a copy of fmt, because spdlog may bring its own, and
 * two copies clash. It adds a formatter to the one that is already included.
 * That is done outside the include guard, so that it also works when some other
 * header has included this one before fmt.
 */
#if defined(FMT_VERSION) && !defined(UUID7_HPP_FMT)
#define UUID7_HPP_FMT

/* <fmt/core.h> alone lacks the formatter for strings. */
#ifndef FMT_FORMAT_H_
#include <fmt/format.h>
#endif

template <>
struct fmt::formatter<uuid7::id>
    : uuid7::detail::formatter<fmt::formatter<fmt::string_view>> {
};
#endif
