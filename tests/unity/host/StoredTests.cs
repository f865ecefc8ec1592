using System.IO;
using Sinew.Core;
using static Sinew.Host.Program;

namespace Sinew.Host
{
    /// <summary>What earlier releases of the package left in users' projects.</summary>
    static class StoredTests
    {
        [Test]
        static void AStoredRigFileOpens()
        {
            string model = RigFile.Read(File.ReadAllText(Path.Combine(Repository, "tests/stored/hero-v1.sinewrig")));
            Check(model == "40e0c33c82bd86bb47037c2f81abc03b", $"it names {model}");
        }
    }
}
