/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An nginx module with two variables, whose values are UUIDs from libuuid7.
 *
 * $uuid7 identifies a request.  The ID is made when the request first uses the
 * variable.  It then stays the same through internal redirects and subrequests,
 * up to the access log.
 *
 * $uuid7_next is a new ID at each use.  A log line that starts with it sorts by
 * the time at which it was written, and not by the start of its request.
 */


#include <ngx_config.h>
#include <ngx_core.h>
#include <ngx_http.h>

#include <uuid7.h>


static ngx_int_t ngx_http_uuid7_variable(ngx_http_request_t        *r,
                                         ngx_http_variable_value_t *v,
                                         uintptr_t                  data);
static ngx_int_t ngx_http_uuid7_next_variable(ngx_http_request_t        *r,
                                              ngx_http_variable_value_t *v,
                                              uintptr_t                  data);
static ngx_int_t ngx_http_uuid7_add_variables(ngx_conf_t *cf);
static ngx_int_t ngx_http_uuid7_init_process(ngx_cycle_t *cycle);


static ngx_http_module_t ngx_http_uuid7_module_ctx = {
    ngx_http_uuid7_add_variables, /* preconfiguration */
    NULL,                         /* postconfiguration */

    NULL, /* create main configuration */
    NULL, /* init main configuration */

    NULL, /* create server configuration */
    NULL, /* merge server configuration */

    NULL, /* create location configuration */
    NULL  /* merge location configuration */
};


ngx_module_t ngx_http_uuid7_module = {
    NGX_MODULE_V1,
    &ngx_http_uuid7_module_ctx,  /* module context */
    NULL,                        /* module directives */
    NGX_HTTP_MODULE,             /* module type */
    NULL,                        /* init master */
    NULL,                        /* init module */
    ngx_http_uuid7_init_process, /* init process */
    NULL,                        /* init thread */
    NULL,                        /* exit thread */
    NULL,                        /* exit process */
    NULL,                        /* exit master */
    NGX_MODULE_V1_PADDING,
};


static ngx_int_t
ngx_http_uuid7_variable(ngx_http_request_t *r, ngx_http_variable_value_t *v,
                        uintptr_t data)
{
    int     rc;
    u_char *text;
    uuid7_t id;

    text = ngx_pnalloc(r->pool, UUID7_SIZE_TEXT);
    if (text == NULL) {
        return NGX_ERROR;
    }

    rc = uuid7_next(&id);
    if (rc != 0) {
        ngx_log_error(NGX_LOG_ERR, r->connection->log, 0,
                      "uuid7_next() failed: %s", uuid7_strerror(rc));
        return NGX_ERROR;
    }

    (void) uuid7_format(&id, UUID7_FORMAT_TEXT, (char *) text, UUID7_SIZE_TEXT);

    v->len = UUID7_SIZE_TEXT - 1;
    v->valid = 1;
    v->no_cacheable = 0;
    v->not_found = 0;
    v->data = text;

    return NGX_OK;
}


static ngx_int_t
ngx_http_uuid7_next_variable(ngx_http_request_t        *r,
                             ngx_http_variable_value_t *v, uintptr_t data)
{
    ngx_int_t rc;

    rc = ngx_http_uuid7_variable(r, v, data);

    /*
     * nginx reuses a valid value throughout one string or log line, even if the
     * variable is not cacheable, so mark it invalid.  nginx may then measure one
     * ID and copy another, which is safe because all have the same length.
     */

    v->valid = 0;

    return rc;
}


static ngx_int_t
ngx_http_uuid7_add_variables(ngx_conf_t *cf)
{
    ngx_str_t            name = ngx_string("uuid7");
    ngx_str_t            next = ngx_string("uuid7_next");
    ngx_http_variable_t *var;

    var = ngx_http_add_variable(cf, &next, NGX_HTTP_VAR_NOCACHEABLE);
    if (var == NULL) {
        return NGX_ERROR;
    }

    var->get_handler = ngx_http_uuid7_next_variable;

    var = ngx_http_add_variable(cf, &name, 0);
    if (var == NULL) {
        return NGX_ERROR;
    }

    var->get_handler = ngx_http_uuid7_variable;

    /*
     * A request remembers only the values of indexed variables.  Without an
     * index, each look-up by name, as from SSI or a script, would get a new ID.
     */

    if (ngx_http_get_variable_index(cf, &name) == NGX_ERROR) {
        return NGX_ERROR;
    }

    return NGX_OK;
}


/*
 * Has the library choose between the kernel module and its fallback, and logs
 * the choice.  A process keeps that choice for life, and its children inherit
 * it.  So the master must not choose: the workers that a reload starts could
 * then never use a module that was loaded after nginx.
 */

static ngx_int_t
ngx_http_uuid7_init_process(ngx_cycle_t *cycle)
{
    int          rc, reason;
    unsigned int backend;

    if (ngx_process != NGX_PROCESS_WORKER
        && ngx_process != NGX_PROCESS_SINGLE) {
        return NGX_OK;
    }

    rc = uuid7_backend(&backend, &reason);

    if (rc != 0) {
        /* The first request that needs an ID tries again. */
        ngx_log_error(NGX_LOG_ERR, cycle->log, 0, "uuid7_backend() failed: %s",
                      uuid7_strerror(rc));

    } else if (backend == UUID7_BACKEND_DEVICE) {
        ngx_log_error(NGX_LOG_NOTICE, cycle->log, 0, "uuid7 back end: device");

    } else {
        ngx_log_error(NGX_LOG_NOTICE, cycle->log, 0,
                      "uuid7 back end: process (%s)", uuid7_strerror(reason));
    }

    return NGX_OK;
}
