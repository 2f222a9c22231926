package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"jarfs/internal/jartest"
	"jarfs/resolve/jar"
)

func TestASplitPackageIsReportedJustIfTheJVMRefusesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.classJar("sealed.jar", "x", "p/A open/A", jar.ManifestName, "Sealed: true\n\nName: open/\nSealed: false\n")
	s.classJar("signed.jar", "x", "s/A same/A other/A")
	s.classJar("same.jar", "x", "same/B")
	s.classJar("other.jar", "x", "other/B")
	s.classJar("app.jar", "x", "p/B open/B s/B")
	s.sh(`for key in k l; do keytool -genkeypair -keyalg EC -alias $key -dname CN=$key -keystore keys -storepass secret; done
		sign() { jarsigner -keystore keys -storepass secret "$@"; }
		sign signed.jar k; sign -sigfile AGAIN same.jar k; sign other.jar l
		jarfs mount mnt --parent "sealed.jar:signed.jar:same.jar:other.jar:$PROBE" --child app.jar`)
	s.want("ls mnt/META-INF; grep -o '^split .* is [a-z]*' mnt/.jarfs/conflicts", `MANIFEST.MF
split package other across signed.jar (parent), other.jar (parent), and the first is signed
split package p across sealed.jar (parent), app.jar (child), and the first is sealed
split package s across signed.jar (parent), app.jar (child), and the first is signed`)
	for _, pkg := range []string{"other", "p", "s"} {
		s.refused("java @mnt/.jarfs/args Probe 'fields "+pkg+".'{A,B}", "SecurityException")
	}
	s.want("java @mnt/.jarfs/args Probe 'fields '{open,same}.{A,B} | uniq; java -cp mnt Probe 'fields '{other,p,s}.{A,B} | uniq", "x\nx")
}

func TestTheMissingMembersAreThoseThatFailToLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, source := range map[string]string{
		"hidden/p/A.java": `package p; public class A {
			public static final long[] GONE = {1L << 40}; public int kept; private int secret;
			public A(String s) {} public A() {}
			public void gone(int i, java.util.List<String>[][] lists) { Runnable r = () -> secret++; }
			public void movedUp() {} public void nowDefault() {} public void nowPrivate() {} public void nowStatic() {}
			public String toString() { return "a"; } }`,
		"winner/p/A.java":    `package p; public class A extends Base { public int kept; private void nowPrivate() {} public static void nowStatic() {} }`,
		"winner/p/Base.java": `package p; public class Base implements I { public Base() {} public Base(String s) {} public void movedUp() {} }`,
		"winner/p/I.java":    `package p; public interface I { default void nowDefault() {} }`,
		"Use.java": `public class Use { public static void main(String[] args) {
			p.A a = new p.A();
			for (Runnable use : new Runnable[] {() -> new p.A(""), () -> a.gone(0, null), () -> a.movedUp(), () -> a.nowDefault(),
					() -> a.nowPrivate(), () -> a.nowStatic(), () -> a.toString(), () -> a.kept++, () -> p.A.GONE.clone()}) {
				try { use.run(); } catch (LinkageError e) { System.out.println(e.getClass().getSimpleName()); }
			} } }`,
	} {
		jartest.Write(t, s.path(name), []byte(source))
	}
	s.sh("javac winner/p/*.java; javac -d hidden hidden/p/A.java Use.java; jarfs mount mnt --parent winner --child hidden")
	s.want("java -cp mnt Use | xargs", "NoSuchMethodError NoSuchMethodError IllegalAccessError IncompatibleClassChangeError NoSuchFieldError")
	s.want("jarfs which --mount mnt p.A | sed -n 's/ *the winner lacks //p'", `void <init>(java.lang.String)
void gone(int, java.util.List[][])
void nowPrivate()
void nowStatic()
static long[] GONE`)
}

func TestTheChangedTypesAreThoseThatFailToLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for name, versions := range map[string][2]string{
		"Base":      {"public class Base { public void close() {} }", "public class Base { public void close() {} }"},
		"Orphan":    {"public class Orphan extends Base {}", "public class Orphan {}"},
		"Deeper":    {"public class Deeper extends Base {}", "public class Deeper extends Middle {} class Middle extends Base {}"},
		"Narrow":    {"public class Narrow { public void m() {} }", "public class Narrow { protected void m() {} }"},
		"Wider":     {"public class Wider { void m() {} }", "public class Wider { public void m() {} }"},
		"Kind":      {"public interface Kind { static void m() {} }", "public class Kind { public static void m() {} }"},
		"Secret":    {"public class Secret { public Secret() {} }", "class Secret { public Secret() {} }"},
		"ViaTheJDK": {"public class ViaTheJDK implements Cloneable {}", "public class ViaTheJDK extends java.util.Date {}"},
		"Outer":     {"public class Outer { Object o = new Object() { void m() {} }; }", "public class Outer { Object o = new Object() {}; }"},
	} {
		jartest.Write(t, s.path("hidden/p/"+name+".java"), []byte("package p; "+versions[0]))
		jartest.Write(t, s.path("winner/p/"+name+".java"), []byte("package p; "+versions[1]))
	}
	jartest.Write(t, s.path("Use.java"), []byte(`import p.*; public class Use { public static void main(String[] args) {
		for (Runnable use : new Runnable[] {() -> Kind.m(), () -> new Narrow().m(), () -> new Orphan().close(), () -> new Secret(),
				() -> new Deeper().close(), () -> new Outer(), () -> ((Cloneable) (Object) new ViaTheJDK()).hashCode()}) {
			try { use.run(); } catch (LinkageError e) { System.out.println(e.getClass().getSimpleName()); }
		} } }`))
	s.sh("javac -d w winner/p/*.java; javac -d h hidden/p/*.java Use.java")
	s.want("java -cp w:h Use | xargs", "IncompatibleClassChangeError IllegalAccessError NoSuchMethodError IllegalAccessError")
	s.want("jarfs conflicts --parent w --child h --all | grep '^  ' | grep -v 'differs$\\|identical$' | cut -c 3-", `p.Kind is a class, and not an interface
p.Narrow lacks public void m()
p.Orphan lacks the supertype p.Base
p.Secret is not public`)
}

func TestTheConflictsAreFoundOnlyWhenTheyAreRead(t *testing.T) {
	s := newSite(t)
	s.classJar("a.jar", "a", "p/A")
	var fields []string
	for i := range 10 {
		fields = append(fields, fmt.Sprint(strings.Repeat("f", 1000), i)) // for a report of more than a page
	}
	s.jar("b.jar", "p/A.class", jartest.Class("p/A", fields...))
	s.sh("jarfs mount mnt --parent a.jar")
	for _, read := range []string{"cat mnt/.jarfs/conflicts", "cp mnt/.jarfs/conflicts /dev/stdout", "tar -cC mnt/.jarfs conflicts | tar -xO"} {
		s.want("rm -f mnt/b.jar; cp b.jar mnt/; ls -l mnt/.jarfs > /dev/null; stat -c %s mnt/.jarfs/conflicts", "4096")
		report := s.sh("jarfs conflicts --mount mnt")
		s.want(read, report)
		info, err := os.Stat(s.path("mnt/.jarfs/conflicts"))
		if s.must(err); info.Size() != int64(len(report)+1) || len(report) < 4096 {
			t.Errorf("after %s: the size is %d, and the report has %d bytes", read, info.Size(), len(report)+1)
		}
	}
}
