<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libuuid7.so.1'>
  <elf-function-symbols>
    <elf-symbol name='uuid7_at' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_backend' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_bounds' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_fill' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_format' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_format_lines' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_init' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_next' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_open' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_parse' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_snowflake' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_close' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_next' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_open' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_stream_transport' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_strerror' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uuid7_time' version='LIBUUID7_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='userspace/lib/backend.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='uuid7_t' size-in-bits='128' is-struct='yes' naming-typedef-id='8c0c694b' visibility='default' id='94de4654'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <typedef-decl name='uuid7_t' type-id='94de4654' id='8c0c694b'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='f0981eec' size-in-bits='64' id='807869d3'/>
    <pointer-type-def type-id='8c0c694b' size-in-bits='64' id='a73be702'/>
    <function-decl name='uuid7_init' mangled-name='uuid7_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_init@@LIBUUID7_1.0'>
      <parameter type-id='f0981eec' name='flags'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_backend' mangled-name='uuid7_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_backend@@LIBUUID7_1.0'>
      <parameter type-id='807869d3' name='backend'/>
      <parameter type-id='7292109c' name='reason'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='uuid7_fill' mangled-name='uuid7_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_fill@@LIBUUID7_1.0'>
      <parameter type-id='a73be702' name='ids'/>
      <parameter type-id='b59d7dce' name='count'/>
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
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <qualified-type-def type-id='8c0c694b' const='yes' id='4b325d1b'/>
    <pointer-type-def type-id='4b325d1b' size-in-bits='64' id='9148b423'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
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
  </abi-instr>
  <abi-instr address-size='64' path='userspace/lib/next.c' language='LANG_C11'>
    <function-decl name='uuid7_next' mangled-name='uuid7_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_next@@LIBUUID7_1.0'>
      <parameter type-id='a73be702' name='id'/>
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
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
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
    <function-decl name='uuid7_parse' mangled-name='uuid7_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uuid7_parse@@LIBUUID7_1.0'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='a73be702' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
