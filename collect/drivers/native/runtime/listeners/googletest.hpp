// Appended to preprocessed tests, so it can use no macro. It marks GoogleTest's cases.
namespace culprit_marks {

struct googletest_listener : ::testing::EmptyTestEventListener {
    void OnTestStart(const ::testing::TestInfo &test)
    {
        const ::std::string name = ::std::string(test.test_case_name()) + "." + test.name();
        __culprit_mark(__culprit_begin, name.c_str(), 0, 0);
        // Skipping also leaves out its fixture, which may fail if the body has not run.
        if (__culprit_can_skip && __culprit_mark(__culprit_body, 0, 0, 0))
            ::testing::internal::AssertHelper(::testing::TestPartResult::Type(__culprit_can_skip), "", 0, "") = ::testing::Message();
    }

    void OnTestPartResult(const ::testing::TestPartResult &part)
    {
        if (!part.failed())
            return;
        ::testing::Message text;
        if (part.file_name())
            text << part.file_name() << ":" << part.line_number() << ": ";
        text << part.message();
        __culprit_mark(__culprit_message, text.GetString().c_str(), 0, 0);
    }

    void OnTestEnd(const ::testing::TestInfo &test)
    {
        long verdict = test.result()->Passed() ? __culprit_passed : __culprit_skipped;
        if (test.result()->Failed())
            verdict = __culprit_failed;
        __culprit_mark(__culprit_end, 0, verdict, 0);
    }
};

// Its static makes one listener serve all the files of a program.
inline bool listen_to_googletest()
{
    static const bool listens =
        (::testing::UnitTest::GetInstance()->listeners().Append(new googletest_listener), true);
    return listens;
}

static const bool listens_to_googletest = listen_to_googletest();

} // namespace culprit_marks
