// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What uuid7-bench shows when no case is named: one screen that helps a reader
 * decide whether to use uuid7 on this machine. It compares the module, the
 * library's fallback and libuuid, and ends with a few plain sentences.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uuid7.h>

#include "report.h"

#define LINE_WIDTH 79
#define ROW_FORMAT "%-27s %9s %16s  %s\n"

static const struct {
	const char *path;
	const char *heading;
} uses[] = {
	{ "next", "One call, uuid7_next()" },
	{ "fill", "A batch of 4096, uuid7_fill()" },
	{ "stream", "A stream, uuid7_stream_next()" },
};

#define USE_COUNT (sizeof(uses) / sizeof(uses[0]))

/* The cases are each use with the module, each without it, and then libuuid. */
void overview_add_cases(struct case_list *list)
{
	for (size_t i = 0; i < USE_COUNT; i++) {
		cases_add_text(list, uses[i].path);
		list->cases[list->count - 1].backend = BACKEND_MODULE;
	}
	for (size_t i = 0; i < USE_COUNT; i++) {
		cases_add_text(list, uses[i].path);
		list->cases[list->count - 1].backend = BACKEND_FALLBACK;
	}
	cases_add_text(list, "libuuid");
}

static void describe_order(char *text, size_t size, const struct result *result)
{
	double percent = 100.0 * result->inversions / result->handoffs;

	if (result->inversions)
		snprintf(text, size, "wrong %.*g%% of the time",
			 percent < 10 ? 1 : 3, percent);
	else if (result->handoffs >= HANDOFFS_NEEDED)
		snprintf(text, size, "held");
	else
		snprintf(text, size, "too few tries to tell");
}

static void print_row(const char *name, const struct result *result)
{
	char time[32], syscalls[32] = "not counted", order[64];

	if (result->error) {
		printf("%-27s %s\n", name,
		       result->skipped ? "not available" : "FAILED");
		return;
	}
	snprintf(time, sizeof(time), "%.*f ns", result->ns < 100, result->ns);
	if (result->syscalls >= 0)
		snprintf(syscalls, sizeof(syscalls), "%.0f", result->syscalls);
	describe_order(order, sizeof(order), result);
	printf(ROW_FORMAT, name, time, syscalls, order);
}

/* Prints @text as a paragraph, breaking its lines at blanks. */
static void print_paragraph(const char *text)
{
	while (strlen(text) > LINE_WIDTH) {
		const char *blank = memrchr(text, ' ', LINE_WIDTH + 1);

		if (!blank)
			break;
		printf("%.*s\n", (int)(blank - text), text);
		text = blank + 1;
	}
	puts(text);
}

static void print_backend(const struct result *with_module)
{
	char text[512];

	if (!with_module->skipped) {
		print_paragraph(
			"The library uses the module here, so calls and batches keep one order across the host even if the clock steps back.");
		return;
	}
	snprintf(
		text, sizeof(text),
		"The library uses its fallback here, because it cannot use the module (%s).",
		result_strerror(with_module));
	print_paragraph(text);
}

/* Why single calls entered the kernel although the module is in use. */
static const char *why_no_windows(void)
{
	struct uuid7_info info = {};

	uuid7_get_info(&info);
	switch (UUID7_WINDOW_STATE(info.features)) {
	case UUID7_WINDOWS_ON:
		break;
	case UUID7_WINDOWS_OFF:
		return "the module was loaded with windows=0 or hold_us=0";
	case UUID7_WINDOWS_CLOCK_UNFIT:
		return "this host's clock source is not fit for them";
	case UUID7_WINDOWS_CPUS_DISAGREE:
		return "the clock was seen to differ between CPUs";
	default:
		return "of a cause that 'uuid7 status' names";
	}
	if (info.lead_ns >= NS_PER_MS)
		return "IDs are ahead of the clock, which has to catch up first";
	if (getenv("UUID7_WINDOWS"))
		return "UUID7_WINDOWS is set in the environment";
	return "the library could not use those that the module offers";
}

static void print_windows(const struct result *with_module)
{
	char text[256];

	if (with_module->skipped) {
		print_paragraph(
			"Windows, the module's way to serve a call without a system call, are therefore off.");
	} else if (result_window_share(with_module) >= 0.5) {
		print_paragraph(
			"Windows are on, which lets a call make its ID without a system call.");
	} else if (!with_module->error) {
		snprintf(
			text, sizeof(text),
			"Windows are off, so every call enters the kernel; that is because %s.",
			why_no_windows());
		print_paragraph(text);
	}
}

/*
 * Two processes on two CPUs take thousands of turns in a phase. If they managed
 * only a few, they did not run together: a guest's own accounts do not show when
 * its host takes a CPU away.
 */
static bool processes_were_held_up(const struct report *report)
{
	for (size_t i = 0; i < report->count && report->host.cpus > 1; i++) {
		const struct result *result = &report->results[i];

		if (result->handoffs && result->handoffs < HANDOFFS_NEEDED)
			return true;
	}
	return false;
}

static const char *describe_load(const struct report *report)
{
	if (report_is_busy(report) || processes_were_held_up(report))
		return BUSY_WARNING;
	if (report->host.emulated)
		return "The machine was quiet, but an emulated CPU's times say little about hardware.";
	return "The machine was quiet enough to trust these figures.";
}

void overview_print(const struct report *report)
{
	const struct result *with_module = report->results;
	const struct result *without = with_module + USE_COUNT;
	const struct result *libuuid = without + USE_COUNT;
	bool is_v4 = libuuid->via && !strcmp(libuuid->via, "version-4");

	report_machine(report);
	printf("\n" ROW_FORMAT, "", "Time for", "System calls",
	       "Order between");
	printf(ROW_FORMAT, "", "one ID", "per million IDs", "two processes");
	for (size_t i = 0; i < USE_COUNT; i++) {
		puts(uses[i].heading);
		print_row("  with the module", &with_module[i]);
		print_row("  without it (the fallback)", &without[i]);
		if (!i)
			print_row(is_v4 ? "  libuuid, version 4" : "  libuuid",
				  libuuid);
	}
	puts("  (A stream promises order only among its own IDs.)\n");
	print_backend(with_module);
	print_windows(with_module);
	print_paragraph(describe_load(report));
}
