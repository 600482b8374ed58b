// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Time, CPUs, children and files; see base.h. */
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "base.h"

#define SYS_ENTER_ID "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"

static cpu_set_t first_cpus;

static void __attribute__((constructor)) note_cpus(void)
{
	require(!sched_getaffinity(0, sizeof(first_cpus), &first_cpus));
}

void die(const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	fprintf(stderr, "# %s\n", text);
	_exit(EXIT_FAILURE);
}

int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	require(!clock_gettime(clock, &now));
	return now.tv_sec * SEC + now.tv_nsec;
}

void sleep_ns(int64_t ns)
{
	struct timespec left = { .tv_sec = ns / SEC, .tv_nsec = ns % SEC };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

void await_pause(int64_t start, const char *what)
{
	if (mono_ns() - start > PATIENCE)
		die("waited in vain for: %s", what);
	sleep_ns(MS);
}

int cpu_count(void)
{
	return CPU_COUNT(&first_cpus);
}

int cpu_number(int nth)
{
	int cpu = 0;

	nth %= cpu_count();
	while (!CPU_ISSET(cpu, &first_cpus) || nth--)
		cpu++;
	return cpu;
}

void pin(int nth)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu_number(nth), &one);
	/* EINVAL: a test has taken that CPU offline. */
	require(!sched_setaffinity(0, sizeof(one), &one) || errno == EINVAL);
}

void unpin(void)
{
	require(!sched_setaffinity(0, sizeof(first_cpus), &first_cpus));
}

void *map_shared(size_t size)
{
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	require(map != MAP_FAILED);
	return map;
}

void *map_file(const char *path, size_t size)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);
	void *map;

	require(fd >= 0 && !ftruncate(fd, size));
	map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(map != MAP_FAILED);
	close(fd);
	return map;
}

char *map_before_edge(size_t size, int prot)
{
	size_t page = getpagesize(), span = roundup(size, page);
	/* A page on the far side keeps larger mappings out of the hole. */
	char *edge = (char *)map_shared(span + 2 * page) + span;

	require(!(prot < 0 ? munmap(edge, page) : mprotect(edge, page, prot)));
	return edge - size;
}

pid_t spawn(void)
{
	pid_t parent = getpid(), pid = fork();

	require(pid >= 0);
	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(EXIT_FAILURE);
	return pid;
}

int reap(pid_t pid)
{
	int status;

	require(pid > 0);
	while (waitpid(pid, &status, 0) != pid)
		require(errno == EINTR);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* Kills a child that should still be running. */
void end_child(pid_t pid)
{
	require(!kill(pid, SIGKILL));
	require(reap(pid) == -SIGKILL);
}

bool is_asleep(pid_t pid)
{
	char path[32], text[512];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	return get_text(path, text, sizeof(text)) > 0 && strstr(text, ") S ");
}

pthread_t start_thread(void *(*run)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	require(!pthread_create(&thread, &attr, run, arg));
	pthread_attr_destroy(&attr);
	return thread;
}

void run_workers(enum workers workers, int count, void *(*run)(void *),
		 void *arg)
{
	pthread_t threads[count];
	int status;

	for (int i = 0; i < count; i++) {
		if (workers == THREADS)
			threads[i] = start_thread(run, arg);
		else if (!spawn())
			_exit(run(arg) != NULL);
	}
	for (int i = 0; i < count; i++)
		require(workers == THREADS ? !pthread_join(threads[i], NULL) :
					     wait(&status) > 0 && !status);
}

void handle_signal(int signal, void (*handler)(int signal))
{
	const struct sigaction action = { .sa_handler = handler };

	require(!sigaction(signal, &action, NULL));
}

static void do_nothing(int signal)
{
	(void)signal;
}

void catch_signal(int signal)
{
	handle_signal(signal, do_nothing);
}

bool is_mapped(const char *name)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;
	char line[512];

	require(maps);
	while (fgets(line, sizeof(line), maps))
		found = found || strstr(line, name);
	fclose(maps);
	return found;
}

int count_entries(const char *folder)
{
	DIR *dir = opendir(folder);
	int count = 0;

	require(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

int count_descriptors(void)
{
	return count_entries("/proc/self/fd");
}

void close_from(int fd)
{
	for (; fd < 256; fd++)
		close(fd);
}

uint64_t syscalls(void)
{
	static uint64_t earlier;
	static int tracepoint;
	uint64_t total, made;

	if (!tracepoint) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(attr),
			.config = get_number(SYS_ENTER_ID, ""),
		};

		tracepoint = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	}
	require(read(tracepoint, &total, sizeof(total)) == sizeof(total));
	/* Leave out that read. */
	made = total - earlier - 1;
	earlier = total;
	return made;
}

int get_text(const char *path, char *text, size_t size)
{
	int len, fd = open(path, O_RDONLY);

	if (fd < 0)
		return -errno;
	len = result(read(fd, text, size - 1));
	text[MAX(len, 0)] = '\0';
	close(fd);
	return len;
}

int put_text(const char *path, const char *text)
{
	int len, fd = open(path, O_WRONLY);

	if (fd < 0)
		return -errno;
	len = result(write(fd, text, strlen(text)));
	close(fd);
	return MIN(len, 0);
}

int64_t get_number(const char *path, const char *label)
{
	char text[4096];
	const char *at;

	if (get_text(path, text, sizeof(text)) <= 0)
		die("cannot read %s: %m", path);
	at = strstr(text, label);
	if (!at)
		die("%s has no %s", path, label);
	return strtoll(at + strlen(label), NULL, 10);
}

uint32_t pick(uint64_t *seed, uint32_t limit)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*seed >> 32) * limit >> 32;
}

static int compare_values(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

int64_t percentile(int64_t *values, size_t count, int percent)
{
	qsort(values, count, sizeof(*values), compare_values);
	return values[(count - 1) * percent / 100];
}
