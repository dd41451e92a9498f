// Compiles HLSL with FXC or DXC, whichever compiler.dll is. hlsl_compiler.py builds this, and runs it under Wine.
//
// Each request on standard input is a line "PROFILE ENTRY FLAGS BYTES", and then that much source. FLAGS are FXC's.
// For DXC, any flag asks for SPIR-V. Each reply is a line "FAILED BYTES BYTES", and then the report and the code.

#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

// MinGW has no dxcapi.h, so here are the few methods that are called, each after IUnknown's three.
typedef HRESULT (*DxcCreate)(const GUID *class_id, const GUID *interface_id, void *made);
typedef struct {
    const void *text;
    SIZE_T length;
    UINT encoding;
} DxcBuffer;
typedef struct {
    struct {
        void *unknown[3];
        HRESULT (*compile)(void *self, DxcBuffer *, const wchar_t **, UINT32, void *includes, const GUID *, void *result);
    } *methods;
} DxcCompiler3;
typedef struct {
    struct {
        void *unknown[3];
        HRESULT (*status)(void *self, HRESULT *);
        HRESULT (*code)(void *self, ID3DBlob **);
        HRESULT (*errors)(void *self, ID3DBlob **);
    } *methods;
} DxcOperationResult;

static const GUID DXC_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static HRESULT with_dxc(DxcCreate create, DxcBuffer source, const char *profile, const char *entry, unsigned spirv,
                        ID3DBlob **code, ID3DBlob **report) {
    wchar_t target[80], function[80];
    swprintf(target, 80, L"-T%hs", profile);
    swprintf(function, 80, L"-E%hs", entry);
    // Its validator is another library, and adds nothing about the source. Unity's libraries are HLSL 2018.
    const wchar_t *arguments[] = {target, function, L"-Vd", L"-spirv", L"-fvk-use-gl-layout", L"-HV", L"2018"};
    DxcCompiler3 *compiler;
    DxcOperationResult *result;
    HRESULT status = create(&DXC_CLASS, &DXC_COMPILER_3, &compiler);
    if (SUCCEEDED(status)) {
        status = compiler->methods->compile(compiler, &source, arguments, spirv ? 7 : 3, NULL, &DXC_RESULT, &result);
    }
    if (SUCCEEDED(status)) {
        result->methods->status(result, &status);
        result->methods->code(result, code);
        result->methods->errors(result, report);
    }
    return status;
}

int main(void) {
    // Under FXC's own name, Wine would load its own compiler in that one's place.
    HMODULE library = LoadLibraryA("compiler.dll");
    pD3DCompile fxc = (pD3DCompile)GetProcAddress(library, "D3DCompile");
    DxcCreate dxc = (DxcCreate)GetProcAddress(library, "DxcCreateInstance");
    if (!fxc && !dxc) {
        fputs("cannot load the compiler\n", stderr);
        return 1;
    }
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);

    char line[256], profile[32], entry[64];
    unsigned flags, length;
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%31s %63s %u %u", profile, entry, &flags, &length) == 4) {
        char *source = malloc(length);
        if (!source || fread(source, 1, length, stdin) != length) {
            return 1;
        }
        ID3DBlob *code = NULL, *report = NULL;
        HRESULT status = fxc ? fxc(source, length, "shader", NULL, NULL, entry, profile, flags, 0, &code, &report)
                             : with_dxc(dxc, (DxcBuffer){source, length, CP_UTF8}, profile, entry, flags, &code, &report);
        const char *text = report ? report->lpVtbl->GetBufferPointer(report) : "";
        int size = report ? (int)strnlen(text, report->lpVtbl->GetBufferSize(report)) : 0;
        int code_size = code ? (int)code->lpVtbl->GetBufferSize(code) : 0;
        printf("%d %d %d\n%.*s", FAILED(status), size, code_size, size, text);
        if (code) {
            fwrite(code->lpVtbl->GetBufferPointer(code), 1, code_size, stdout);
            code->lpVtbl->Release(code);
        }
        fflush(stdout);
        free(source);
    }
    return 0;
}
