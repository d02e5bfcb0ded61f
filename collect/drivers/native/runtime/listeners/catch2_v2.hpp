// What catch2.hpp needs to know of Catch2 2.
namespace culprit_marks {

typedef ::Catch::TestEventListenerBase catch2_base;

template <class Listener> struct catch2_registrar : ::Catch::ListenerRegistrar<Listener> {};

} // namespace culprit_marks
