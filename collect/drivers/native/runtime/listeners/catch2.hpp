// Appended to preprocessed tests, so it can use no macro. It marks the cases of Catch2, and
// follows catch2_v2.hpp or catch2_v3.hpp.
namespace culprit_marks {

struct catch2_listener : catch2_base {
    using catch2_base::catch2_base;
    using ending = decltype(::std::declval<catch2_base &>().assertionEnded(
        ::std::declval<const ::Catch::AssertionStats &>()));

    void testCaseStarting(const ::Catch::TestCaseInfo &test) override
    {
        catch2_base::testCaseStarting(test);
        __culprit_mark(__culprit_begin, ::std::string(test.name).c_str(), 0, 0);
    }

    ending assertionEnded(const ::Catch::AssertionStats &check) override
    {
        const ::Catch::AssertionResult &result = check.assertionResult;
        if (result.isOk() || result.getResultType() == ::Catch::ResultWas::FatalErrorCondition)
            return ending(true);
        ::std::string text = result.getSourceInfo().file;
        text += ":" + ::std::to_string(result.getSourceInfo().line) + ": ";
        const bool threw = result.getResultType() == ::Catch::ResultWas::ThrewException;
        const bool is_between_checks = result.getExpression().empty() || result.getExpression()[0] == '{';
        text += threw && is_between_checks ? "an exception was thrown after this line" : result.getExpressionInMacro();
        if (result.hasExpandedExpression())
            text += "\nvalues: " + result.getExpandedExpression();
        if (result.hasMessage())
            text += "\n" + ::std::string(result.getMessage());
        __culprit_mark(__culprit_message, text.c_str(), 0, 0);
        return ending(true);
    }

    // A case that SKIP() ended is in none of these three counts.
    void testCaseEnded(const ::Catch::TestCaseStats &ended) override
    {
        const ::Catch::Counts &cases = ended.totals.testCases;
        long verdict = cases.passed || cases.failedButOk ? __culprit_passed : __culprit_skipped;
        if (cases.failed)
            verdict = __culprit_failed;
        __culprit_mark(__culprit_end, 0, verdict, 0);
        catch2_base::testCaseEnded(ended);
    }
};

// Its static makes one listener serve all the files of a program.
inline bool listen_to_catch2()
{
    static catch2_registrar<catch2_listener> registrar;
    return true;
}

static const bool listens_to_catch2 = listen_to_catch2();

} // namespace culprit_marks
