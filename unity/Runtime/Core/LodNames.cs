using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace Sinew.Core
{
    /// <summary>Unity makes a LOD Group of an FBX's "Body_LOD0" and "Body_LOD1", but glTF importers do not.</summary>
    public static class LodNames
    {
        const float FirstHeight = 0.5f, LastHeight = 0.005f;

        /// <summary>The levels that the names give, each with the share of the screen where it ends. None, or at least two.</summary>
        public static (float Height, int[] Pieces)[] Levels(IReadOnlyList<Piece> pieces)
        {
            string Number(int piece) => Regex.Match(pieces[piece].Name, "_LOD([0-7])$", RegexOptions.IgnoreCase).Groups[1].Value;
            var levels = Enumerable.Range(0, pieces.Count).GroupBy(Number).Where(level => level.Key != "").OrderBy(level => level.Key[0]).ToArray();
            if (levels.Length < 2) return Array.Empty<(float, int[])>();
            return levels.Select((level, index) => (Height(index, levels.Length), level.ToArray())).ToArray();
        }

        /// <summary>The share of the screen where a level ends.</summary>
        public static float Height(int level, int count) => level + 1 == count ? LastHeight : FirstHeight / (1 << level);

        /// <summary>A mesh's name at a level that Sinew made. The first keeps it, and so do the clips and scenes that refer to it.</summary>
        internal static string At(string name, int level) => level == 0 ? name : $"{Regex.Replace(name, "_LOD[0-7](?=$|_Head$)", "", RegexOptions.IgnoreCase)}_LOD{level}";
    }
}
