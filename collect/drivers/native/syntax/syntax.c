#include "collect/drivers/native/syntax/syntax.h"

#include "collect/drivers/native/syntax/gcc_dialect.h"
#include "collect/drivers/native/syntax/libclang.h"

#define NOWHERE UINT32_MAX

struct stretch {
    uint32_t start, end;
};

struct parser {
    struct libclang clang;
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;
    const struct parsing *parsing;
    struct syntax *syntax;
    VECTOR(struct stretch) macros;
    struct node *parent;
    bool out_of_memory;
};

static void parser_release(struct parser *parser)
{
    if (parser->unit)
        parser->clang.disposeTranslationUnit(parser->unit);
    if (parser->index)
        parser->clang.disposeIndex(parser->index);
    free(parser->macros.items);
}

static char *take_string(struct parser *parser, CXString string)
{
    char *copy = span_copy(span_of(parser->clang.getCString(string)));
    parser->clang.disposeString(string);
    parser->out_of_memory |= !copy;
    return copy;
}

static uint32_t offset_of(const struct parser *parser, CXSourceLocation location, bool is_end)
{
    CXFile file;
    unsigned offset;
    if (is_end)
        parser->clang.getFileLocation(location, &file, NULL, NULL, &offset);
    else
        parser->clang.getExpansionLocation(location, &file, NULL, NULL, &offset);
    return file && parser->clang.File_isEqual(file, parser->file) ? offset : NOWHERE;
}

static const struct stretch *macro_at(const struct parser *parser, uint32_t offset)
{
    size_t low = 0, high = parser->macros.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (parser->macros.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == parser->macros.count || parser->macros.items[low].start > offset)
        return NULL;
    return &parser->macros.items[low];
}

static struct stretch stretch_of(const struct parser *parser, CXCursor cursor)
{
    const CXSourceRange range = parser->clang.getCursorExtent(cursor);
    struct stretch stretch = {offset_of(parser, parser->clang.getRangeStart(range), false),
                              offset_of(parser, parser->clang.getRangeEnd(range), true)};
    const struct stretch *macro = macro_at(parser, MAX(stretch.end, stretch.start + 1) - 1);
    if (macro)
        stretch.end = macro->end;
    return stretch;
}

static enum node_kind kind_of_use(const struct parser *parser, CXCursor cursor)
{
    const enum CXCursorKind kind = parser->clang.getCursorReferenced(cursor).kind;
    if (kind == CXCursor_EnumConstantDecl)
        return NODE_LITERAL;
    return kind == CXCursor_FunctionDecl ? NODE_FUNCTION_USE : NODE_VARIABLE_USE;
}

static enum node_kind kind_of(const struct parser *parser, CXCursor cursor)
{
    static const struct {
        enum CXCursorKind theirs;
        enum node_kind ours;
    } kinds[] = {
        {CXCursor_FunctionDecl, NODE_FUNCTION},
        {CXCursor_CXXMethod, NODE_FUNCTION},
        {CXCursor_Constructor, NODE_FUNCTION},
        {CXCursor_Destructor, NODE_FUNCTION},
        {CXCursor_ConversionFunction, NODE_FUNCTION},
        {CXCursor_FunctionTemplate, NODE_FUNCTION},
        {CXCursor_ParmDecl, NODE_PARAMETER},
        {CXCursor_VarDecl, NODE_VARIABLE},
        {CXCursor_CompoundStmt, NODE_COMPOUND},
        {CXCursor_DeclStmt, NODE_DECLARATIONS},
        {CXCursor_IfStmt, NODE_IF},
        {CXCursor_SwitchStmt, NODE_SWITCH},
        {CXCursor_WhileStmt, NODE_WHILE},
        {CXCursor_DoStmt, NODE_DO},
        {CXCursor_ForStmt, NODE_FOR},
        {CXCursor_CXXForRangeStmt, NODE_FOR},
        {CXCursor_CXXTryStmt, NODE_TRY},
        {CXCursor_CXXCatchStmt, NODE_TRY},
        {CXCursor_CaseStmt, NODE_CASE},
        {CXCursor_DefaultStmt, NODE_CASE},
        {CXCursor_LabelStmt, NODE_LABEL},
        {CXCursor_ReturnStmt, NODE_RETURN},
        {CXCursor_BreakStmt, NODE_BREAK},
        {CXCursor_ContinueStmt, NODE_CONTINUE},
        {CXCursor_GotoStmt, NODE_GOTO},
        {CXCursor_IndirectGotoStmt, NODE_GOTO},
        {CXCursor_NullStmt, NODE_EMPTY},
        {CXCursor_BinaryOperator, NODE_BINARY},
        {CXCursor_CompoundAssignOperator, NODE_BINARY},
        {CXCursor_UnaryOperator, NODE_UNARY},
        {CXCursor_ConditionalOperator, NODE_CONDITIONAL},
        {CXCursor_ParenExpr, NODE_PARENTHESES},
        {CXCursor_CallExpr, NODE_CALL},
        {CXCursor_MemberRefExpr, NODE_MEMBER},
        {CXCursor_IntegerLiteral, NODE_LITERAL},
        {CXCursor_FloatingLiteral, NODE_LITERAL},
        {CXCursor_CharacterLiteral, NODE_LITERAL},
        {CXCursor_CXXBoolLiteralExpr, NODE_LITERAL},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].theirs == cursor.kind)
            return kinds[i].ours;
    if (cursor.kind == CXCursor_DeclRefExpr)
        return kind_of_use(parser, cursor);
    if (parser->clang.isExpression(cursor.kind))
        return NODE_OTHER_EXPRESSION;
    return parser->clang.isStatement(cursor.kind) ? NODE_OTHER_STATEMENT : NODE_OTHER_DECLARATION;
}

static char *qualified_name(struct parser *parser, CXCursor cursor)
{
    SCOPED_FREE char *name = take_string(parser, parser->clang.getCursorSpelling(cursor));
    const CXCursor scope = parser->clang.getCursorSemanticParent(cursor);
    if (!name || !parser->parsing->is_cxx || !parser->clang.isDeclaration(scope.kind))
        return TAKE(name);
    SCOPED_FREE char *outer = qualified_name(parser, scope);
    char *whole = outer ? text_printf("%s%s%s", outer, *outer && *name ? "::" : "", name) : NULL;
    parser->out_of_memory |= !whole;
    return whole;
}

static void describe(struct parser *parser, struct node *node, CXCursor cursor)
{
    const struct libclang *clang = &parser->clang;
    if (node->kind == NODE_FUNCTION)
        node->name = qualified_name(parser, cursor);
    else if (node->kind == NODE_BINARY)
        node->name = take_string(parser, clang->getBinaryOperatorKindSpelling(
                                             clang->getCursorBinaryOperatorKind(cursor)));
    else if (node->kind == NODE_UNARY)
        node->name = take_string(
            parser, clang->getUnaryOperatorKindSpelling(clang->getCursorUnaryOperatorKind(cursor)));
    else if (node->kind <= NODE_VARIABLE || node->kind == NODE_VARIABLE_USE ||
             node->kind == NODE_FUNCTION_USE)
        node->name = take_string(parser, clang->getCursorSpelling(cursor));
    if (node->kind <= NODE_VARIABLE)
        node->name_start = offset_of(parser, clang->getCursorLocation(cursor), false);
    CXType type = clang->getCursorType(cursor);
    if (type.kind == CXType_Invalid)
        return;
    type = clang->getUnqualifiedType(clang->getCanonicalType(type));
    if (!parser->parsing->is_preprocessed) {
        SCOPED_FREE char *spelling = take_string(parser, clang->getTypeSpelling(type));
        node->type = name_set_add(&parser->syntax->types, span_of(spelling));
        parser->out_of_memory |= node->type == NAME_NOT_FOUND;
    }
    node->is_variadic = type.kind == CXType_FunctionProto && clang->Cursor_isVariadic(cursor);
    const enum CXTypeKind kind =
        node->kind == NODE_FUNCTION ? clang->getResultType(type).kind : type.kind;
    node->is_number = (kind >= CXType_Bool && kind <= CXType_LongDouble) || kind == CXType_Enum;
    node->is_pointer = kind == CXType_Pointer;
    node->is_vector = kind == CXType_Vector || kind == CXType_ExtVector;
    node->is_void = kind == CXType_Void;
}

/* libclang leaves out the parts that a statement lacks, so the punctuation must tell them apart. */
static void assign_roles(const struct source *source, struct node *node)
{
    bool in_header = node->kind != NODE_DO;
    for (struct node *child = node->first; child; child = child->next) {
        const char before = source->code[source_skip_back(source, child->start) - 1];
        const char after = source->code[source_skip(source, child->end)];
        in_header &= before != ')';
        if (node->kind == NODE_DO)
            child->role = child == node->first ? ROLE_BODY : ROLE_CONDITION;
        else if (!in_header || child == node->last)
            child->role = ROLE_BODY;
        else if (!node_is_expression(child) || (before != '(' && before != ';'))
            child->role = ROLE_NONE;
        else if (node->kind == NODE_FOR && before == '(')
            child->role = ROLE_START;
        else if (node->kind == NODE_FOR)
            child->role = after == ';' ? ROLE_CONDITION : ROLE_STEP;
        else
            child->role = after == ')' ? ROLE_CONDITION : ROLE_START;
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static enum CXChildVisitResult visit_lambdas(CXCursor cursor, CXCursor parent, CXClientData data)
{
    return cursor.kind == CXCursor_LambdaExpr ? visit(cursor, parent, data) : CXChildVisit_Recurse;
}

static void visit_inside(struct parser *parser, struct node *node, CXCursor cursor)
{
    const struct libclang *clang = &parser->clang;
    struct node *outer = parser->parent;
    parser->parent = node;
    /* What the compiler works out is left alone: sizes, C's static values and sizeof. */
    if (cursor.kind == CXCursor_FieldDecl) {
        clang->visitChildren(cursor, visit_lambdas, parser);
    } else if (node->kind == NODE_VARIABLE) {
        const CXCursor value = clang->Cursor_getVarDeclInitializer(cursor);
        if (!clang->Cursor_isNull(value) &&
            (parser->parsing->is_cxx || !clang->Cursor_hasVarDeclGlobalStorage(cursor)))
            visit(value, cursor, parser);
    } else if (node->kind != NODE_PARAMETER && node->kind != NODE_MACRO &&
               node->kind != NODE_VARIABLE_USE && cursor.kind != CXCursor_UnaryExpr &&
               cursor.kind != CXCursor_GCCAsmStmt && cursor.kind != CXCursor_RequiresExpr) {
        clang->visitChildren(cursor, visit, parser);
    }
    parser->parent = outer;
}

static bool is_constant(const struct node *node, CXCursor cursor)
{
    bool constant = node_is_expression(node) && node->kind != NODE_CALL &&
                    node->kind != NODE_MEMBER && node->kind != NODE_VARIABLE_USE &&
                    cursor.kind != CXCursor_CXXThisExpr;
    EACH_CHILD (child, node)
        constant &= child->is_constant;
    return constant;
}

/* Implicit code has no text of its own, and some code is visited twice. */
static bool has_own_text(const struct node *parent, enum node_kind kind, struct stretch stretch)
{
    const struct node *last = parent->last;
    uint32_t free_from = parent->start;
    if (last)
        free_from = kind <= NODE_VARIABLE ? last->start : last->end;
    if (kind == NODE_TRY && parent->kind == NODE_FUNCTION)
        return true; /* it starts before a constructor's initializers */
    return stretch.start >= free_from && stretch.start < stretch.end && stretch.end <= parent->end;
}

static void adopt(struct node *parent, struct node *node)
{
    /* A case's value is a constant, so only its statement, which comes last, is kept. */
    if (parent->kind == NODE_CASE)
        parent->last = NULL;
    if (parent->last)
        parent->last->next = node;
    else
        parent->first = node;
    parent->last = node;
    node->parent = parent;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct parser *parser = data;
    struct syntax *syntax = parser->syntax;
    const struct stretch stretch = stretch_of(parser, cursor);
    const bool at_top = parser->parent == &syntax->root;
    if (stretch.start == NOWHERE || stretch.end == NOWHERE ||
        (at_top && source_line_at(syntax->source, stretch.start)->file == NO_FILE))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_MacroExpansion && !macro_at(parser, stretch.start))
        parser->out_of_memory |= !vector_push(&parser->macros, stretch);
    enum node_kind kind = kind_of(parser, cursor);
    /* Only probes go into local classes, and into the lambdas that initialize members. */
    const bool is_thorough = parser->parsing->is_cxx && parser->parsing->is_preprocessed;
    const bool is_class = cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl;
    if (cursor.kind == CXCursor_FieldDecl && at_top && is_thorough)
        kind = NODE_VARIABLE;
    /* Namespaces and classes are only ways to reach functions. */
    if (kind == NODE_OTHER_DECLARATION)
        return (at_top || (is_class && is_thorough)) && parser->parsing->is_cxx &&
                       parser->clang.isDeclaration(cursor.kind)
                   ? CXChildVisit_Recurse
                   : CXChildVisit_Continue;
    const struct stretch *macro = macro_at(parser, stretch.start);
    if (macro && stretch.end <= macro->end)
        kind = NODE_MACRO;
    if ((at_top && kind > NODE_VARIABLE) || !has_own_text(parser->parent, kind, stretch))
        return CXChildVisit_Continue;

    struct node *node = allocate_zeroed(1, sizeof *node);
    if (!node || !vector_push(&syntax->nodes, node)) {
        free(node);
        parser->out_of_memory = true;
        return CXChildVisit_Break;
    }
    *node = (struct node){
        .kind = kind, .start = stretch.start, .end = stretch.end, .type = NAME_NOT_FOUND};
    describe(parser, node, cursor);
    visit_inside(parser, node, cursor);
    node->is_constant = is_constant(node, cursor);
    if (kind >= NODE_IF && kind <= NODE_FOR)
        assign_roles(syntax->source, node);
    const bool is_conversion = cursor.kind == CXCursor_UnexposedExpr && node->first &&
                               node->first->start == node->start && node->first->end == node->end;
    adopt(parser->parent, is_conversion ? node->first : node);
    return CXChildVisit_Continue;
}

static void keep_errors(struct parser *parser)
{
    const struct libclang *clang = &parser->clang;
    for (unsigned i = 0; i < clang->getNumDiagnostics(parser->unit); i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(parser->unit, i);
        const uint32_t offset = offset_of(parser, clang->getDiagnosticLocation(diagnostic), false);
        if (clang->getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error && offset != NOWHERE &&
            source_line_at(parser->syntax->source, offset)->file != NO_FILE) {
            const struct syntax_error found = {
                .offset = offset,
                .message = take_string(parser, clang->getDiagnosticSpelling(diagnostic))};
            if (!found.message || !vector_push(&parser->syntax->errors, found)) {
                free(found.message);
                parser->out_of_memory = true;
            }
        }
        clang->disposeDiagnostic(diagnostic);
    }
}

culprit_status syntax_parse(struct syntax *syntax, const struct source *source,
                            const struct parsing *parsing, culprit_error *error)
{
    SCOPED(parser_release)
    struct parser parser = {.parsing = parsing, .syntax = syntax, .parent = &syntax->root};
    TRY(libclang_load(&parser.clang, error));
    *syntax = (struct syntax){
        .source = source,
        .root = {.kind = NODE_OTHER_DECLARATION, .end = (uint32_t)source->text.size}};

    /* With no warnings, those that clang makes errors of in old C are gone too. */
    const char *const always[] = {"-x",
                                  parsing->is_cxx ? "c++" : "c",
                                  "-Wno-everything",
                                  "-ferror-limit=0",
                                  "-fno-spell-checking",
                                  "-resource-dir",
                                  LIBCLANG_RESOURCES};
    SCOPED_FREE VECTOR(const char *) flags = {0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        TRY_MEMORY(vector_push(&flags, always[i]), error);
    SCOPED(dialect_release) struct dialect dialect = {0};
    if (parsing->is_preprocessed)
        TRY_MEMORY(dialect_adapt(&dialect, source, parsing->is_cxx), error);
    for (size_t i = 0; i < names_count(&dialect.flags); i++)
        TRY_MEMORY(vector_push(&flags, names_at(&dialect.flags, i)), error);
    for (size_t i = 0; i < names_count(parsing->flags); i++)
        TRY_MEMORY(vector_push(&flags, names_at(parsing->flags, i)), error);

    struct CXUnsavedFile texts[] = {
        {parsing->path, dialect.text ? dialect.text : source->text.data, source->text.size},
        {DIALECT_HEADER, dialect.header, span_of(dialect.header).size},
    };
    const unsigned options =
        CXTranslationUnit_KeepGoing |
        (parsing->is_preprocessed ? 0 : CXTranslationUnit_DetailedPreprocessingRecord);
    parser.index = parser.clang.createIndex(0, 0);
    if (parser.clang.parseTranslationUnit2(
            parser.index, parsing->includer ? parsing->includer : parsing->path, flags.items,
            (int)flags.count, texts, dialect.header ? 2 : 1, options,
            &parser.unit) != CXError_Success)
        return fail_input(error, "libclang cannot read it with these flags");
    parser.file = parser.clang.getFile(parser.unit, parsing->path);
    keep_errors(&parser);
    if (!parsing->wants_only_errors)
        parser.clang.visitChildren(parser.clang.getTranslationUnitCursor(parser.unit), visit,
                                   &parser);
    TRY_MEMORY(!parser.out_of_memory, error);
    return CULPRIT_OK;
}

void syntax_release(struct syntax *syntax)
{
    for (size_t i = 0; i < syntax->nodes.count; i++) {
        free(syntax->nodes.items[i]->name);
        free(syntax->nodes.items[i]);
    }
    for (size_t i = 0; i < syntax->errors.count; i++)
        free(syntax->errors.items[i].message);
    free(syntax->nodes.items);
    free(syntax->errors.items);
    name_set_release(&syntax->types);
}

culprit_status syntax_check_available(culprit_error *error)
{
    struct libclang clang;
    return libclang_load(&clang, error);
}
