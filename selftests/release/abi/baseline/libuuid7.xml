<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libuuid7.so.1'>
  <elf-function-symbols>
    <elf-symbol name='uuid7_at' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_backend' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_backfill' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_backfill_us' version='LIBUUID7_1.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_bounds' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_decrypt' version='LIBUUID7_1.3' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_encrypt' version='LIBUUID7_1.3' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_fill' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_format' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_format_lines' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_get_info' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_init' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_key_parse' version='LIBUUID7_1.3' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_layout_format' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_layout_name' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_layout_parse' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_lead' version='LIBUUID7_1.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_next' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_next_after' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_open' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_order' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_parse' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_snowflake' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_snowflake_bounds' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_snowflake_decode' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_close' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_next' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_open' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_transport' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_strerror' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_time' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_try_after' version='LIBUUID7_1.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_unwrap' version='LIBUUID7_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='userspace/lib/after.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='uuid7_t' size-in-bits='128' is-struct='yes' naming-typedef-id='8c0c694b' visibility='default' id='94de4654'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <typedef-decl name='uuid7_t' type-id='94de4654' id='8c0c694b'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='8c0c694b' const='yes' id='4b325d1b'/>
    <pointer-type-def type-id='4b325d1b' size-in-bits='64' id='9148b423'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='8c0c694b' size-in-bits='64' id='a73be702'/>
    <function-decl name='uuid7_lead' mangled-name='uuid7_lead' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_lead@@LIBUUID7_1.2'>
      <parameter type-id='5d6479ae' name='lead_ms'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_try_after' mangled-name='uuid7_try_after' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_try_after@@LIBUUID7_1.2'>
      <parameter type-id='9148b423' name='seen'/>
      <parameter type-id='a73be702' name='id'/>
      <parameter type-id='5d6479ae' name='wait_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_next_after' mangled-name='uuid7_next_after' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_next_after@@LIBUUID7_1.1'>
      <parameter type-id='9148b423' name='seen'/>
      <parameter type-id='a73be702' name='id'/>
      <parameter type-id='95e97e5e' name='timeout_ms'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/backend.c' language='LANG_C11'>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='f0981eec' size-in-bits='64' id='807869d3'/>
    <function-decl name='uuid7_init' mangled-name='uuid7_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_init@@LIBUUID7_1.0'>
      <parameter type-id='f0981eec' name='flags'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_backend' mangled-name='uuid7_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_backend@@LIBUUID7_1.0'>
      <parameter type-id='807869d3' name='backend'/>
      <parameter type-id='7292109c' name='reason'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_order' mangled-name='uuid7_order' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_order@@LIBUUID7_1.1'>
      <parameter type-id='807869d3' name='order'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_next' mangled-name='uuid7_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_next@@LIBUUID7_1.0'>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_fill' mangled-name='uuid7_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_fill@@LIBUUID7_1.0'>
      <parameter type-id='a73be702' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/decode.c' language='LANG_C11'>
    <class-decl name='uuid7_layout' size-in-bits='128' is-struct='yes' visibility='default' id='d107b21e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='epoch_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit_ms' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='time_bits' type-id='8f048e17' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='104'>
        <var-decl name='node_bits' type-id='8f048e17' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='112'>
        <var-decl name='sequence_bits' type-id='8f048e17' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='120'>
        <var-decl name='flags' type-id='8f048e17' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uuid7_snowflake_fields' size-in-bits='192' is-struct='yes' visibility='default' id='dd25aff8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='unix_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='node' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sequence' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__u32' type-id='f0981eec' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eed' id='d3130597'/>
    <typedef-decl name='__u8' type-id='002ac4a6' id='8f048e17'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eed'/>
    <qualified-type-def type-id='d107b21e' const='yes' id='5fde8177'/>
    <pointer-type-def type-id='5fde8177' size-in-bits='64' id='4845a567'/>
    <pointer-type-def type-id='dd25aff8' size-in-bits='64' id='bf87511e'/>
    <function-decl name='uuid7_snowflake_decode' mangled-name='uuid7_snowflake_decode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_snowflake_decode@@LIBUUID7_1.1'>
      <parameter type-id='4845a567' name='layout'/>
      <parameter type-id='9c313c2d' name='id'/>
      <parameter type-id='bf87511e' name='fields'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_snowflake_bounds' mangled-name='uuid7_snowflake_bounds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_snowflake_bounds@@LIBUUID7_1.1'>
      <parameter type-id='4845a567' name='layout'/>
      <parameter type-id='9c313c2d' name='since_ms'/>
      <parameter type-id='9c313c2d' name='until_ms'/>
      <parameter type-id='5d6479ae' name='lowest'/>
      <parameter type-id='5d6479ae' name='highest'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/device.c' language='LANG_C11'>
    <function-decl name='uuid7_open' mangled-name='uuid7_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_open@@LIBUUID7_1.0'>
      <parameter type-id='f0981eec' name='format'/>
      <parameter type-id='f0981eec' name='flags'/>
      <parameter type-id='7292109c' name='fd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='uuid7_strerror' mangled-name='uuid7_strerror' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_strerror@@LIBUUID7_1.0'>
      <parameter type-id='95e97e5e' name='error'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/id.c' language='LANG_C11'>
    <function-decl name='uuid7_time' mangled-name='uuid7_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_time@@LIBUUID7_1.0'>
      <parameter type-id='9148b423' name='id'/>
      <parameter type-id='f0981eec' name='flags'/>
      <parameter type-id='5d6479ae' name='unix_ms'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_bounds' mangled-name='uuid7_bounds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_bounds@@LIBUUID7_1.0'>
      <parameter type-id='9c313c2d' name='since_ms'/>
      <parameter type-id='9c313c2d' name='until_ms'/>
      <parameter type-id='f0981eec' name='flags'/>
      <parameter type-id='a73be702' name='lowest'/>
      <parameter type-id='a73be702' name='highest'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_at' mangled-name='uuid7_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_at@@LIBUUID7_1.0'>
      <parameter type-id='9c313c2d' name='unix_ms'/>
      <parameter type-id='a73be702' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_backfill' mangled-name='uuid7_backfill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_backfill@@LIBUUID7_1.1'>
      <parameter type-id='9c313c2d' name='unix_ms'/>
      <parameter type-id='9148b423' name='previous'/>
      <parameter type-id='a73be702' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_backfill_us' mangled-name='uuid7_backfill_us' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_backfill_us@@LIBUUID7_1.2'>
      <parameter type-id='9c313c2d' name='unix_us'/>
      <parameter type-id='9148b423' name='previous'/>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/info.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='3f1a6b60' size-in-bits='288' id='43885e7a'>
      <subrange length='9' type-id='f0981eeb' id='12e4273c'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='8f048e17' size-in-bits='128' id='9396cabb'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <class-decl name='uuid7_grant' size-in-bits='448' is-struct='yes' visibility='default' id='a9a2de0e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='layout' type-id='d107b21e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='node' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='from_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='until_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='nonce' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='uuid7_info' size-in-bits='1280' is-struct='yes' visibility='default' id='392490d4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='features' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='hold_us' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='clone_protection' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='vm_forks' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lead_ns' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='last_id' type-id='9396cabb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='grant' type-id='a9a2de0e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='snowflake_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='snowflake_lead_ms' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='snowflake_error' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='reserved' type-id='43885e7a' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='392490d4' size-in-bits='64' id='88ea2702'/>
    <function-decl name='uuid7_get_info' mangled-name='uuid7_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_get_info@@LIBUUID7_1.1'>
      <parameter type-id='88ea2702' name='info'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/layout.c' language='LANG_C11'>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <pointer-type-def type-id='d107b21e' size-in-bits='64' id='92e83784'/>
    <function-decl name='uuid7_layout_parse' mangled-name='uuid7_layout_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_layout_parse@@LIBUUID7_1.1'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='92e83784' name='layout'/>
      <parameter type-id='7d3cd834' name='why'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_layout_format' mangled-name='uuid7_layout_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_layout_format@@LIBUUID7_1.1'>
      <parameter type-id='4845a567' name='layout'/>
      <parameter type-id='26a90f95' name='text'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_layout_name' mangled-name='uuid7_layout_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_layout_name@@LIBUUID7_1.1'>
      <parameter type-id='f0981eec' name='index'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/public.c' language='LANG_C11'>
    <class-decl name='uuid7_key' size-in-bits='128' is-struct='yes' visibility='default' id='66e97217'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='66e97217' const='yes' id='fe78cb64'/>
    <pointer-type-def type-id='fe78cb64' size-in-bits='64' id='e6280bca'/>
    <pointer-type-def type-id='66e97217' size-in-bits='64' id='99ba602f'/>
    <function-decl name='uuid7_encrypt' mangled-name='uuid7_encrypt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_encrypt@@LIBUUID7_1.3'>
      <parameter type-id='e6280bca' name='key'/>
      <parameter type-id='9148b423' name='id'/>
      <parameter type-id='a73be702' name='public_id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_decrypt' mangled-name='uuid7_decrypt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_decrypt@@LIBUUID7_1.3'>
      <parameter type-id='e6280bca' name='key'/>
      <parameter type-id='9148b423' name='public_id'/>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_key_parse' mangled-name='uuid7_key_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_key_parse@@LIBUUID7_1.3'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='99ba602f' name='key'/>
      <parameter type-id='7d3cd834' name='why'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/snowflake.c' language='LANG_C11'>
    <function-decl name='uuid7_snowflake' mangled-name='uuid7_snowflake' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_snowflake@@LIBUUID7_1.0'>
      <parameter type-id='5d6479ae' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='95e97e5e' name='timeout_ms'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/stream.c' language='LANG_C11'>
    <pointer-type-def type-id='d3ad6d38' size-in-bits='64' id='7f3711be'/>
    <pointer-type-def type-id='7f3711be' size-in-bits='64' id='d7b0abfc'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='uuid7_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='d3ad6d38'/>
    <function-decl name='uuid7_stream_next' mangled-name='uuid7_stream_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_stream_next@@LIBUUID7_1.0'>
      <parameter type-id='7f3711be' name='stream'/>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_stream_open' mangled-name='uuid7_stream_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_stream_open@@LIBUUID7_1.0'>
      <parameter type-id='d7b0abfc' name='stream'/>
      <parameter type-id='f0981eec' name='flags'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_stream_transport' mangled-name='uuid7_stream_transport' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_stream_transport@@LIBUUID7_1.0'>
      <parameter type-id='7f3711be' name='stream'/>
      <parameter type-id='807869d3' name='transport'/>
      <parameter type-id='7292109c' name='reason'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_stream_close' mangled-name='uuid7_stream_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_stream_close@@LIBUUID7_1.0'>
      <parameter type-id='7f3711be' name='stream'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/text.c' language='LANG_C11'>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='uuid7_format_lines' mangled-name='uuid7_format_lines' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_format_lines@@LIBUUID7_1.0'>
      <parameter type-id='9148b423' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='f0981eec' name='format'/>
      <parameter type-id='26a90f95' name='text'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_format' mangled-name='uuid7_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_format@@LIBUUID7_1.0'>
      <parameter type-id='9148b423' name='id'/>
      <parameter type-id='f0981eec' name='format'/>
      <parameter type-id='26a90f95' name='text'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_unwrap' mangled-name='uuid7_unwrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_unwrap@@LIBUUID7_1.1'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='78c01427' name='length'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='uuid7_parse' mangled-name='uuid7_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_parse@@LIBUUID7_1.0'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
