// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Posts JSON with libcurl. One handle serves every request, so that connections
 * are kept between renewals. It follows no redirect and ignores the proxy
 * variables, so it talks only to the operator's endpoints.
 *
 * If a kept connection dies before the reply, libcurl sends the request again
 * by itself. etcd_swap() describes what that means for a write.
 */
#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "gateway.h"

/* The largest reply that we accept: twice a full page of the longest records. */
#define MAX_BODY (512 * 1024)

static CURL *curl;
static char error[CURL_ERROR_SIZE];
static char received[MAX_BODY + 1];
static size_t received_size;

/* Collects the body of a reply. Returning 0 makes libcurl fail the request. */
static size_t on_body(char *data, size_t one, size_t size, void *unused)
{
	(void)one;
	(void)unused;
	if (size > MAX_BODY - received_size)
		return 0;
	memcpy(received + received_size, data, size);
	received_size += size;
	return size;
}

/* Takes the server's time from the Date header. */
static size_t on_header(char *data, size_t one, size_t size, void *context)
{
	struct http_reply *reply = context;
	char line[64];

	(void)one;
	snprintf(line, sizeof(line), "%.*s", (int)size, data);
	if (!strncasecmp(line, "date:", strlen("date:"))) {
		time_t date = curl_getdate(line + strlen("date:"), NULL);

		reply->date_ms = date > 0 ? date * 1000ULL : 0;
	}
	return size;
}

/*
 * Gives libcurl the file at @path, if one is set, after checking that it can be
 * read.
 */
static bool set_file(CURLoption option, const char *path, char why[WHY_SIZE])
{
	if (!*path)
		return true;
	if (access(path, R_OK)) {
		snprintf(why, WHY_SIZE, "cannot read %.900s: %s", path,
			 strerror(errno));
		return false;
	}
	return !curl_easy_setopt(curl, option, path);
}

bool http_open(const struct config *config, char why[WHY_SIZE])
{
	struct curl_slist *headers;

	snprintf(why, WHY_SIZE, "libcurl cannot be set up");
	curl = curl_easy_init();
	headers = curl_slist_append(NULL, "Content-Type: application/json");
	if (!curl || !headers ||
	    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers) ||
	    curl_easy_setopt(curl, CURLOPT_USERAGENT,
			     "uuid7-lease/" UUID7_VERSION) ||
	    curl_easy_setopt(curl, CURLOPT_PROXY, "") ||
	    /* With HTTP/2, a timeout would keep the dead connection. */
	    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION,
			     (long)CURL_HTTP_VERSION_1_1) ||
	    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
			     (long)config->timeout_ms) ||
	    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
	    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error) ||
	    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body) ||
	    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header))
		return false;
	/* Clear this, or libcurl trusts the system's authorities as well. */
	if (*config->cacert && curl_easy_setopt(curl, CURLOPT_CAPATH, NULL))
		return false;
	return set_file(CURLOPT_CAINFO, config->cacert, why) &&
	       set_file(CURLOPT_SSLCERT, config->cert, why) &&
	       set_file(CURLOPT_SSLKEY, config->key, why);
}

const char *http_post(const char *url, const char *body,
		      struct http_reply *reply)
{
	CURLcode code;

	*reply = (struct http_reply){};
	*error = '\0';
	received_size = 0;
	if (curl_easy_setopt(curl, CURLOPT_URL, url) ||
	    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body) ||
	    curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply))
		return strerror(ENOMEM);
	code = curl_easy_perform(curl);
	if (code == CURLE_WRITE_ERROR)
		return "the reply is larger than 512 KiB";
	if (code == CURLE_COULDNT_CONNECT)
		return "cannot connect";
	if (code)
		return *error ? error : curl_easy_strerror(code);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
	received[received_size] = '\0';
	reply->text = received;
	reply->json = json_tokener_parse(received);
	return NULL;
}
